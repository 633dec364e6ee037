// Wrappers of malloc and free, and an entry that gives how many buffers @main
// left behind. mixed.test splices this file into a lowered module.

llvm.mlir.global internal @live(0 : i32) : i32

llvm.func @count(%change: i32) -> i32 {
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %before = llvm.atomicrmw add %live, %change monotonic : !llvm.ptr, i32
  llvm.return %before : i32
}

llvm.func @counted_malloc(%bytes: i64) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i32) : i32
  %0 = llvm.call @count(%one) : (i32) -> i32
  %memory = llvm.call @malloc(%bytes) : (i64) -> !llvm.ptr
  llvm.return %memory : !llvm.ptr
}

llvm.func @counted_free(%memory: !llvm.ptr) {
  %minus_one = llvm.mlir.constant(-1 : i32) : i32
  %0 = llvm.call @count(%minus_one) : (i32) -> i32
  llvm.call @free(%memory) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @leaks() -> i32 {
  llvm.call @main() : () -> ()
  %zero = llvm.mlir.constant(0 : i32) : i32
  %live = llvm.call @count(%zero) : (i32) -> i32
  llvm.return %live : i32
}
