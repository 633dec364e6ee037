"""Runs PyTorch's OpInfo samples for unary, binary and reduction operators.

Each goes through `torch.compile`, and must give eager PyTorch's values, types and
shapes, within `torch.testing.assert_close`'s default tolerances.
"""

import argparse
import sys
import warnings
from collections import Counter, defaultdict

import torch
from torch.testing._internal import common_methods_invocations as opinfo

import mgb.torch

DTYPES = "float32 float64 float16 bfloat16 int64 int32 int8 uint8 bool"


def list_operators():
    families = opinfo.unary_ufuncs, opinfo.binary_ufuncs, opinfo.reduction_ops
    known = {id(op) for op in opinfo.op_db}  # The others are Python references.
    operators = {op.full_name: op for ops in families for op in ops if id(op) in known}
    # The jiterator's need CUDA.
    return [op for name, op in operators.items() if "jiterator" not in name]


def run_samples(function, samples):
    return [function(first, *rest, **keywords) for first, rest, keywords in samples]


def check(op, dtype):
    """The number of samples, and the report of their compilation."""
    torch.manual_seed(0)
    samples = [(x.input, x.args, x.kwargs) for x in op.sample_inputs("cpu", dtype)]
    expected = run_samples(op.op, samples)
    report = mgb.torch.Report()
    torch.compiler.reset()
    compiled = torch.compile(
        run_samples,
        backend=mgb.torch.backend,
        dynamic=False,
        options={"report": report},
    )
    torch.testing.assert_close(compiled(op.op, samples), expected, equal_nan=True)
    return len(samples), report


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dtypes", nargs="+", default=DTYPES.split())
    parser.add_argument("--operators", nargs="+", help="only those with these names")
    parser.add_argument(
        "--part", default="1/1", help="such as 2/3 for the second third"
    )
    options = parser.parse_args()
    part, parts = map(int, options.part.split("/"))
    warnings.simplefilter("ignore")

    cases, samples = Counter(), Counter()
    fallbacks = defaultdict(lambda: defaultdict(list))
    for op in list_operators()[part - 1 :: parts]:
        if options.operators and op.name not in options.operators:
            continue
        for name in options.dtypes:
            dtype = getattr(torch, name)
            if dtype not in op.supported_dtypes("cpu"):
                continue
            try:
                count, report = check(op, dtype)
            except Exception as error:
                print(f"FAILED {op.full_name} {name}: {str(error)[:600]}", flush=True)
                cases["failed"] += 1
                continue
            reasons = {left.reason for left in report.left}
            outcome = "fell back" if reasons else "taken" if report.taken else "no work"
            cases[outcome] += 1
            samples[outcome] += count
            for reason in reasons:
                kept = sorted(x.operator for x in report.left if x.reason == reason)
                fallbacks[reason][f"{op.full_name}: {', '.join(kept)}"].append(name)

    for reason, operators in sorted(fallbacks.items()):
        print(f"{reason}:")
        for name, dtypes in sorted(operators.items()):
            print(f"  {name} ({', '.join(dtypes)})")
    for outcome, count in cases.most_common():
        print(
            f"{outcome}: {count} pairs of operator and type, {samples[outcome]} samples"
        )
    return bool(cases["failed"])


if __name__ == "__main__":
    sys.exit(main())
