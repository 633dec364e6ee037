//===- Schedule.td - How a fusion becomes loops ------------*- tablegen -*-===//

#ifndef MGB_DIALECT_SCHEDULE_TD
#define MGB_DIALECT_SCHEDULE_TD

include "Mgb/Dialect/Dialect.td"
include "mlir/IR/EnumAttr.td"

def Mgb_ScheduleKind : I32Enum<"ScheduleKind", "schedule kind", [
    I32EnumCase<"Loop", 0, "loop">,
    I32EnumCase<"Row", 1, "row">,
    I32EnumCase<"Column", 2, "column">,
    I32EnumCase<"Tile", 3, "tile">,
    I32EnumCase<"Channel", 4, "channel">]> {
  let cppNamespace = "::mlir::mgb";
}

def Mgb_ScheduleAttr : AttrDef<Mgb_Dialect, "Schedule"> {
  let mnemonic = "schedule";
  let summary = "One way to run a fusion on a CPU";
  let description = [{
    A fusion holds a list of these, and runs the first whose `max_row` is at
    least the number of elements in its rows. The last has no `max_row`.

    | Kind | Vectors lie |
    |---|---|
    | `loop` | Along the last loop |
    | `tile` | Along the last loop; the one before it is the *cross* loop, taken in blocks |
    | `channel` | Along the last loop but one; the last is a short cross loop, run for each vector |
    | `row` | Along a row |
    | `column` | Across rows. With a `block` and no `batch_size`, the row is the cross loop |

    An access that is contiguous along the cross loop goes through a *panel*: a
    tile of it, transposed on the stack.

    | Field | Meaning |
    |---|---|
    | `loops` | The loops, outermost first and those within a row last. Each lists the dimensions merged into it. Numbers past the fusion's own are split off to spare a reshape its divisions |
    | `lanes` | Elements in a vector. A tail is one masked vector |
    | `unroll` | Vectors in a step of the main loop, each with its own accumulator |
    | `copies` | Short loops within a step are unrolled, up to this many copies of their body |
    | `tile` | The most elements of the vector loop that a panel, or a group of split columns, holds |
    | `block` | The most positions of the cross loop that a panel holds; for split columns, the rows that are taken in a step |
    | `task_size` | Elements in a task for the thread pool; absent for serial code |
    | `serial_size` | A fusion with at most this many elements runs as one task |
    | `stream_size` | A fusion with more elements writes its outputs past the caches |
    | `batch_size` | Rows are *split* into chunks that threads share. About this many elements go through all the sweeps together |
    | `staged` | Positions in the body of ops whose rows are kept between sweeps, not computed again |
    | `prefetch` | Whether the sweeps of one row fetch the next |

    ```mlir
    module attributes {example.schedule = #mgb.schedule<row, loops = [[0, 1], [2]],
        lanes = 16, unroll = 4, task_size = 4096, serial_size = 16384,
        staged = [2], max_row = 8192>} {}
    ```
  }];

  let parameters = (ins
    EnumParameter<Mgb_ScheduleKind>:$kind,
    "::mlir::ArrayAttr":$loops,
    "unsigned":$lanes,
    DefaultValuedParameter<"unsigned", "1">:$unroll,
    DefaultValuedParameter<"unsigned", "1">:$copies,
    OptionalParameter<"std::optional<int64_t>">:$tile,
    OptionalParameter<"std::optional<int64_t>">:$block,
    OptionalParameter<"std::optional<int64_t>">:$task_size,
    DefaultValuedParameter<"int64_t", "0">:$serial_size,
    OptionalParameter<"std::optional<int64_t>">:$stream_size,
    OptionalParameter<"std::optional<int64_t>">:$batch_size,
    OptionalParameter<"::mlir::ArrayAttr">:$staged,
    DefaultValuedParameter<"bool", "false">:$prefetch,
    OptionalParameter<"std::optional<int64_t>">:$max_row);
  let assemblyFormat = [{
    `<` $kind `,` struct($loops, $lanes, $unroll, $copies, $tile, $block,
                         $task_size, $serial_size, $stream_size, $batch_size,
                         $staged, $prefetch, $max_row) `>`
  }];
  let genVerifyDecl = 1;

  let extraClassDeclaration = [{
    /// `loops` as integers.
    ::llvm::SmallVector<::llvm::SmallVector<unsigned>> getLoopDims() const;
  }];
}

#endif // MGB_DIALECT_SCHEDULE_TD
