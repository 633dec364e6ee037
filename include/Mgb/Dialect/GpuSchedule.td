//===- GpuSchedule.td - How a fusion becomes threads -------*- tablegen -*-===//

#ifndef MGB_DIALECT_GPUSCHEDULE_TD
#define MGB_DIALECT_GPUSCHEDULE_TD

include "Mgb/Dialect/Dialect.td"
include "mlir/IR/EnumAttr.td"

def Mgb_GpuScheduleKind : I32Enum<"GpuScheduleKind", "GPU schedule kind", [
    I32EnumCase<"Loop", 0, "loop">,
    I32EnumCase<"Row", 1, "row">,
    I32EnumCase<"Column", 2, "column">,
    I32EnumCase<"Transpose", 3, "transpose">]> {
  let cppNamespace = "::mlir::mgb";
}

def Mgb_GpuScheduleAttr : AttrDef<Mgb_Dialect, "GpuSchedule"> {
  let mnemonic = "gpu_schedule";
  let summary = "One way to run a fusion on a GPU";
  let description = [{
    A fusion holds a list of these, and runs the first whose conditions hold.
    The last has none.

    The loops are laid end to end along two axes. Neighbouring threads lie along
    `x`, and so do the `lanes` of each. A *team* is the threads of a block that
    lie along the *unrolled* axis.

    | Kind | `x` | `y` | Unrolled |
    |---|---|---|---|
    | `loop` | parallel | empty | `x` |
    | `row` | within a row | parallel | `x` |
    | `column` | parallel | within a row | `y` |
    | `transpose` | parallel | parallel; what is dense along it is read through a shared tile | `y` |

    | Field | Meaning |
    |---|---|
    | `x`, `y` | The loops, outermost first. Each lists the dimensions merged into it |
    | `threads` | Threads in a block, unless a team has more |
    | `team` | The most threads in a team. A row takes the least power of 2 that covers it |
    | `lanes` | Neighbouring elements that a thread takes together |
    | `unroll` | Such pieces that a thread takes in one step. A row known to take one step stays in registers |
    | `aligned` | Lanes move in one access. Condition: pointers, strides and extents allow that |
    | `narrow` | Indices have 32 bits even where the types do not prove that enough. Condition: it is |
    | `min_row`, `max_row` | Conditions on a row's elements. An empty row meets neither |
    | `blocks` | Rows are split over about this many blocks in all. Condition: each row gets at least 4 |

    ```mlir
    module attributes {example.schedule = #mgb.gpu_schedule<row, x = [[2]],
        y = [[0, 1]], threads = 128, team = 1024, lanes = 4, unroll = 4,
        aligned = true, narrow = true, max_row = 16384>} {}
    ```
  }];

  let parameters = (ins
    EnumParameter<Mgb_GpuScheduleKind>:$kind,
    "::mlir::ArrayAttr":$x,
    "::mlir::ArrayAttr":$y,
    "unsigned":$threads,
    "unsigned":$team,
    DefaultValuedParameter<"unsigned", "1">:$lanes,
    DefaultValuedParameter<"unsigned", "1">:$unroll,
    DefaultValuedParameter<"bool", "false">:$aligned,
    DefaultValuedParameter<"bool", "false">:$narrow,
    OptionalParameter<"std::optional<int64_t>">:$min_row,
    OptionalParameter<"std::optional<int64_t>">:$max_row,
    OptionalParameter<"std::optional<int64_t>">:$blocks);
  let assemblyFormat = [{
    `<` $kind `,` struct($x, $y, $threads, $team, $lanes, $unroll, $aligned,
                         $narrow, $min_row, $max_row, $blocks) `>`
  }];
  let genVerifyDecl = 1;

  let extraClassDeclaration = [{
    /// Splitting pays only if it gives each row this many blocks.
    static constexpr int64_t kMinSplits = 4;

    bool hasConditions() const {
      return getAligned() || getNarrow() || getMinRow() || getMaxRow() ||
             getBlocks();
    }
  }];
}

#endif // MGB_DIALECT_GPUSCHEDULE_TD
