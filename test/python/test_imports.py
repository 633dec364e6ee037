"""Each op that mgb takes from linalg or TOSA, against upstream's lowering of it."""

import re
from dataclasses import dataclass

import numpy as np
import pytest

from support import dtypes, samples, upstream
from support.checks import assert_all, identical

DTYPES = {dtypes.type_name(dtype): dtype for dtype in dtypes.ALL}
ROWS, COLUMNS = 19, 37


@dataclass
class Function:
    """A body from `%a`, `%b` and `%c` to `%r`. A `?` extent is `ROWS`."""

    arguments: list[str]
    result: str
    body: str
    # Keeps the arguments where upstream's result is defined.
    domain: object = None
    # The relative error allowed, if the function rounds in a way of its own.
    tolerance: float = 0

    def to_ir(self, name):
        arguments = zip("abc", self.arguments, strict=False)
        signature = ", ".join(f"%{x}: {type}" for x, type in arguments)
        ir = f"""func.func @main({signature}) -> {self.result} {{
          {self.body}
          return %r : {self.result}
        }}"""
        return upstream.with_entry(ir, name, self.arguments, [self.result])

    def sample(self, rng):
        draw = samples.ordinary if self.tolerance else samples.mixed
        arrays = [draw(rng, *parse(type)) for type in self.arguments]
        arrays = self.domain(*arrays) if self.domain else arrays
        return [np.array(array, order="C") for array in arrays]


def parse(type):
    *shape, element = type[len("tensor<") : -1].split("x")
    return DTYPES[element], tuple(ROWS if n == "?" else int(n) for n in shape)


def tensor(element, *shape):
    return f"tensor<{''.join(f'{n}x' for n in shape or (ROWS, COLUMNS))}{element}>"


F, I, B = tensor("f32"), tensor("i32"), tensor("i1")  # noqa: E741
MATHS = 1e-5
words = str.split


def safe_divisor(x, y):
    return x, np.where((y == 0) | (y == -1), 7, y)


def safe_count(x, y):
    return x, y & 31


def within(low, high):
    def clip(x):
        # Halves show how ties are rounded.
        quarters = np.round(np.nan_to_num(x).clip(low, high) * 4) / 4
        return [quarters.astype(x.dtype)]

    return clip


def with_nan_rows(x, *others):
    x[1], x[2], x[3, 1:] = np.nan, -np.inf, np.nan
    return x, *others


def with_ties(x, y):
    return x, np.where(np.arange(COLUMNS) % 3 == 0, x, y)


def element_ops():
    def binary(op, type, result=None, **options):
        body = f"%r = {op} %a, %b : {type}"
        return op, Function([type, type], result or type, body, **options)

    def cast(op, source, result, **options):
        types = tensor(source), tensor(result)
        body = f"%r = arith.{op} %a : {types[0]} to {types[1]}"
        return f"{op} {source} {result}", Function(
            [types[0]], types[1], body, **options
        )

    for op in words("addf subf mulf divf remf maximumf minimumf maxnumf minnumf"):
        yield binary(f"arith.{op}", F)
    for op in words("addi subi muli andi ori xori maxsi minsi maxui minui"):
        yield binary(f"arith.{op}", I)
    for op in words("divsi divui remsi remui floordivsi"):
        yield binary(f"arith.{op}", I, domain=safe_divisor)
    for op in words("shli shrsi shrui"):
        yield binary(f"arith.{op}", I, domain=safe_count)
    for predicate in words("eq ne slt sle sgt sge ult ule ugt uge"):
        yield binary(f"arith.cmpi {predicate},", I, B, domain=with_ties)
    orders = words("eq ne lt le gt ge")
    for predicate in ["true", "false", "ord", "uno"] + [
        kind + order for kind in "ou" for order in orders
    ]:
        yield binary(f"arith.cmpf {predicate},", F, B, domain=with_ties)
    for op in words("absf ceil floor trunc round roundeven sqrt"):
        yield op, Function([F], F, f"%r = math.{op} %a : {F}")
    for op in words("isnan isfinite"):
        yield op, Function([F], B, f"%r = math.{op} %a : {F}")
    for op in words(
        "rsqrt cbrt exp exp2 log log2 log10 log1p sin cos tan asin acos atan "
        "sinh cosh tanh asinh acosh atanh erf erfc"
    ):
        yield op, Function([F], F, f"%r = math.{op} %a : {F}", tolerance=MATHS)
    # Upstream's expm1 is exp(x) - 1, which cancels near 0.
    yield "expm1", Function([F], F, f"%r = math.expm1 %a : {F}", within(1, 9), MATHS)
    yield binary("math.powf", F, tolerance=MATHS)
    yield binary("math.atan2", F, tolerance=MATHS)

    yield cast("trunci", "i32", "i1")
    yield cast("trunci", "i32", "i8")
    yield cast("extsi", "i8", "i32")
    yield cast("extui", "i8", "i32")
    yield cast("extui", "i1", "i32")
    yield cast("sitofp", "i32", "f32")
    yield cast("uitofp", "i32", "f32")
    yield cast("uitofp", "i1", "f32")
    yield cast("fptosi", "f32", "i8", domain=within(-128, 127))
    yield cast("fptoui", "f32", "i8", domain=within(0, 255))
    yield cast("truncf", "f64", "f32")
    yield cast("extf", "f16", "f32")


def reductions():
    def reduce(op, element, start=None, **options):
        source, result = tensor(element), tensor(element, ROWS)
        body = f"%r = linalg.reduce {{ arith.{op} }} ins(%a : {source})"
        body += f" outs(%{'start' if start else 'b'} : {result}) dimensions = [1]"
        if start:
            body = f"""%value = arith.constant {start} : {element}
              %start = linalg.fill ins(%value : {element})
                  outs(%b : {result}) -> {result}
              {body}"""
        function = Function([source, result], result, body, **options)
        return f"reduce {op} {element} {start}", function

    for op in words("maximumf minimumf maxnumf minnumf"):
        for start in (None, "0.5", "0x7F800000", "0xFF800000", "0x7FC00000"):
            yield reduce(op, "f32", start, domain=with_nan_rows)
    for op in words("addi muli maxsi minsi maxui minui"):
        for start in (None, "0", "1", "-1", "127", "-128"):
            yield reduce(op, "i8", start)

    def mostly(truth):
        return lambda x, y: (np.where(np.arange(ROWS)[:, None] % 2, x, truth), y)

    yield reduce("andi", "i1", "1", domain=mostly(True))
    yield reduce("ori", "i1", domain=mostly(False))
    yield reduce("addf", "f32", domain=lambda *x: map(np.abs, x), tolerance=MATHS)
    yield reduce("mulf", "f64", "1.0", tolerance=MATHS)


def structured_ops():
    row, wide, deep = tensor("f32", COLUMNS), tensor("f32", "?", COLUMNS), (4, 5, 6)
    turned = tensor("f32", 6, 4, 5)
    yield (
        "transpose",
        Function(
            [tensor("f32", *deep), turned],
            turned,
            f"""%r = linalg.transpose ins(%a : {tensor("f32", *deep)})
                outs(%b : {turned}) permutation = [2, 0, 1]""",
        ),
    )
    body = f"%r = linalg.broadcast ins(%a : {row}) outs(%b : {wide}) dimensions = [0]"
    yield "broadcast", Function([row, wide], wide, body)
    body = f"%r = linalg.map {{ arith.subf }} ins(%a, %b : {F}, {F}) outs(%c : {F})"
    yield "map", Function([F] * 3, F, body)
    body = f"""%r = linalg.elementwise kind=#linalg.elementwise_kind<div>
        indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>,
                         affine_map<(i, j) -> (i, j)>]
        ins(%a, %b : {wide}, {row}) outs(%c : {wide}) -> {wide}"""
    yield "elementwise", Function([wide, row, wide], wide, body)
    part = tensor("f32", 6, 9)
    body = f"""%r = linalg.generic {{iterator_types = ["parallel", "parallel"],
        indexing_maps = [affine_map<(i, j) -> (2 * i + 1, 30 - 3 * j)>,
                         affine_map<(i, j) -> (4, i + 1)>,
                         affine_map<(i, j) -> (i, j)>]}}
        ins(%a, %a : {F}, {F}) outs(%b : {part}) {{
        ^bb0(%x: f32, %y: f32, %old: f32):
          %0 = arith.subf %x, %y : f32
          %1 = arith.mulf %0, %old : f32
          linalg.yield %1 : f32
        }} -> {part}"""
    yield "strided generic", Function([F, part], part, body)
    for axis in (0, 1):
        body = f"""%r = linalg.softmax dimension({axis}) ins(%a : {F})
            outs(%b : {F}) -> {F}"""
        function = Function([F, F], F, body, with_nan_rows if axis else None, MATHS)
        yield f"softmax {axis}", function


def tosa_ops():
    def op(name, arguments, result, attributes="", constants=(), **options):
        """Each constant is the elements and the type of one more operand."""
        lines, types = [], list(arguments)
        operands = [f"%{x}" for x in "abc"[: len(arguments)]]
        for i, constant in enumerate(constants):
            if isinstance(constant, list):
                type = f"!tosa.shape<{len(constant)}>"
                values = f"dense<{constant}> : tensor<{len(constant)}xindex>"
                lines.append(
                    f"%{i} = tosa.const_shape {{values = {values}}} : () -> {type}"
                )
            else:
                type = tensor(constant.split(" : ")[1], 1)
                values = f"dense<{constant.split(' : ')[0]}> : {type}"
                lines.append(
                    f'%{i} = "tosa.const"() <{{values = {values}}}> : () -> {type}'
                )
            operands.append(f"%{i}")
            types.append(type)
        dictionary = attributes and f"{{{attributes}}}"
        lines.append(
            f"%r = tosa.{name} {', '.join(operands)} {dictionary}"
            f" : ({', '.join(types)}) -> {result}"
        )
        function = Function(arguments, result, "\n".join(lines), **options)
        return f"{name} {arguments} {result} {attributes}", function

    row, byte = tensor("f32", 1, COLUMNS), tensor("i8")
    wide = tensor("f32", "?", COLUMNS)
    for name in ("add", "sub"):
        yield op(name, [wide, row], wide)
    for name in ("equal", "greater", "greater_equal"):
        yield op(name, [F, F], B, domain=with_ties)
    for name in ("abs", "ceil", "floor", "reciprocal", "identity"):
        yield op(name, [F], F)
    for name in words("exp log sin cos tanh erf sigmoid rsqrt"):
        yield op(name, [F], F, tolerance=MATHS)
    yield op("pow", [F, F], F, tolerance=MATHS)
    for kind, type in (("bitwise", I), ("logical", B)):
        yield op(f"{kind}_not", [type], type)
        for name in ("and", "or", "xor"):
            yield op(f"{kind}_{name}", [type, type], type)
    for name in ("logical_left_shift", "logical_right_shift"):
        yield op(name, [I, I], I, domain=safe_count)
    yield op("arithmetic_right_shift", [I, I], I, "round = false", domain=safe_count)
    yield op("intdiv", [I, I], I, domain=safe_divisor)
    yield op("select", [B, F, row], F)
    yield op("mul", [F, row], F, constants=["0 : i8"])
    yield op("mul", [byte, byte], I, constants=["0 : i8"])
    yield op("negate", [F], F, constants=["0.0 : f32"] * 2)
    yield op("negate", [byte], byte, constants=["0 : i8"] * 2)
    yield op("clamp", [byte], byte, "min_val = -3 : i8, max_val = 90 : i8")

    column = tensor("f32", ROWS, 1)
    for nans in ("nan_mode = PROPAGATE", "nan_mode = IGNORE"):
        yield op("clamp", [F], F, f"min_val = -1.0 : f32, max_val = 2.0 : f32, {nans}")
        for name in ("min", "max"):
            yield op(f"{name}imum", [F, F], F, nans)
            attributes = f"axis = 1 : i32, {nans}"
            yield op(f"reduce_{name}", [F], column, attributes, domain=finite_rows)
    for name in ("reduce_all", "reduce_any"):
        yield op(name, [tensor("i1", 3, 50)], tensor("i1", 1, 50), "axis = 0 : i32")
    for name in ("reduce_sum", "reduce_product"):
        yield op(name, [tensor("i32", 3, 50)], tensor("i32", 1, 50), "axis = 0 : i32")
    for source in (F, byte):
        yield op("argmax", [source], tensor("i32", COLUMNS), "axis = 0 : i32")

    yield op("cast", [F], byte, domain=within(-300, 300))
    for source, result in ((F, B), (I, B), (B, I), (B, F), (I, byte), (byte, F)):
        yield op("cast", [source], result)
    yield op("cast", [F], tensor("f16"))

    yield op("transpose", [F], tensor("f32", COLUMNS, ROWS), "perms = array<i32: 1, 0>")
    yield op("reverse", [wide], wide, "axis = 0 : i32")
    yield op("concat", [wide, row], wide, "axis = 0 : i32")
    yield op("reshape", [wide], tensor("f32", COLUMNS, "?"), constants=[[COLUMNS, -1]])
    yield op("slice", [wide], tensor("f32", "?", 5), constants=[[2, 3], [-1, 5]])
    yield op("tile", [F], tensor("f32", 2 * ROWS, 3 * COLUMNS), constants=[[2, 3]])


def finite_rows(x):
    """Upstream's TOSA reductions start from the largest number, not infinity."""
    x = np.where(np.isinf(x), 1, x)
    x[1] = np.nan
    return [x]


DECOMPOSE_SOFTMAX = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %ops = transform.structured.match ops{["linalg.softmax"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %parts = transform.structured.decompose_interface %ops
        : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}"""
TOSA_TO_LINALG = (
    "--pass-pipeline=builtin.module(func.func(tosa-to-linalg-named,tosa-to-linalg,"
    "tosa-to-arith),tosa-to-tensor,canonicalize)"
)


@pytest.mark.parametrize("group", [element_ops, reductions, structured_ops, tosa_ops])
def test_agrees_with_upstream(group, rng, tmp_path, subtests):
    labels, functions = zip(*group(), strict=True)
    ir = "".join(function.to_ir(f"f{i}") for i, function in enumerate(functions))

    if group is tosa_ops:
        imported = upstream.transform(ir, "--mgb-convert-from-tosa")
        linalg = upstream.transform(ir, TOSA_TO_LINALG)
    else:
        imported = upstream.transform(ir, "--mgb-convert-from-linalg")
        script = tmp_path / "decompose.mlir"
        script.write_text(DECOMPOSE_SOFTMAX)
        linalg = upstream.transform(
            ir,
            f"--transform-preload-library=transform-library-paths={script}",
            "--transform-interpreter",
            "--convert-elementwise-to-linalg",
        )
    assert not re.findall(r"= (?:tosa|linalg|math|arith(?!.constant))\.\w+", imported)
    expected = upstream.Library(linalg, upstream.UPSTREAM, tmp_path / "upstream")
    actual = upstream.Library(imported, upstream.MGB, tmp_path / "mgb")

    for i, (label, function) in enumerate(zip(labels, functions, strict=True)):
        arguments = function.sample(rng)
        dtype, shape = parse(function.result)
        x, y = (
            library.call(f"f{i}", list(map(np.copy, arguments)), [(dtype, len(shape))])[
                0
            ]
            for library in (actual, expected)
        )
        with subtests.test(label):
            assert x.shape == y.shape
            right = identical(x, y)
            if re.search("max|min|clamp", label):  # Either zero may win.
                right |= x == y
            if function.tolerance:
                right |= np.abs(x - y) <= function.tolerance * np.abs(y)
            assert_all(right, label, actual=x, expected=y)
