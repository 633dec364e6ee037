"""Prints a test case for each mode of modes.txt and each way to use or misuse it."""

from pathlib import Path

ELEMENTS = {
    "float": ["f16", "bf16", "f32", "f64"],
    "int": ["i8", "i16", "i32", "i64", "ui8", "ui16", "ui32", "ui64"],
    "bool": ["i1"],
}


def print_case(number, name, operands, result, error=None):
    values = [f"%arg{position}" for position in range(len(operands))]
    arguments = ", ".join(map("{}: {}".format, values, operands))
    signature = f"({', '.join(operands)}) -> {result}"
    print(f"func.func @f({arguments}) {{")
    if error:
        print(f"// expected-error @+1 {{{{{error}}}}}")
    else:
        print(f"// CHECK: mgb.Elemwise {name} {', '.join(values)} : {signature}")
    mode = f"{{mode = {number} : i32}}"
    print(f'%0 = "mgb.Elemwise"({", ".join(values)}) {mode} : {signature}')
    print("return\n}\n// -----")


def print_cases(number, name, arity, *kinds):
    def operands(element, count=int(arity)):
        condition = ["i1"] if name == "select" else []
        return condition + [element] * (count - len(condition))

    for kind, elements in ELEMENTS.items():
        error = None if kind in kinds else f"mode '{name}' takes"
        for element in elements:
            print_case(number, name, operands(element), element, error)

    element = ELEMENTS[kinds[0] if kinds[0] != "bool" else kinds[1]][0]
    error = None if "predicate" in kinds else "requires the result to have"
    print_case(number, name, operands(element), "i1", error)
    for count in (int(arity) - 1, int(arity) + 1):
        error = f"mode '{name}' takes {arity} operand"
        print_case(number, name, operands(element, count), element, error)


for line in Path(__file__).with_name("modes.txt").read_text().splitlines():
    if line and not line.startswith("#"):
        print_cases(*line.split())
