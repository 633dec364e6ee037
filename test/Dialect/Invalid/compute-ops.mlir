// RUN: mgb-opt %s --split-input-file --verify-diagnostics

func.func @constant_text() {
  // expected-error @+1 {{requires a number, but has "one" : f32}}
  %0 = mgb.sconst "one" : f32
  return
}

// -----

func.func @constant_tensor() {
  // expected-error @+1 {{result #0 must be f16}}
  %0 = mgb.sconst dense<1.0> : tensor<f32>
  return
}

// -----

func.func @constant_of_other_type() {
  // expected-error @+1 {{all of {value, result} have same type}}
  %0 = "mgb.sconst"() {value = 1.0 : f64} : () -> f32
  return
}

// -----

func.func @no_mode(%x: f32) {
  // expected-error @+1 {{requires attribute 'mode'}}
  %0 = "mgb.Elemwise"(%x) : (f32) -> f32
  return
}

// -----

func.func @unknown_mode_name(%x: f32) {
  // expected-error @+1 {{one of the following enum values for attribute 'mode' [relu, abs,}}
  %0 = mgb.Elemwise expo %x : (f32) -> f32
  return
}

// -----

func.func @unknown_mode_number(%x: f32) {
  // expected-error @+1 {{attribute 'mode' failed to satisfy constraint: elementwise mode}}
  %0 = "mgb.Elemwise"(%x) {mode = 86 : i32} : (f32) -> f32
  return
}

// -----

func.func @mode_as_text(%x: f32) {
  // expected-error @+1 {{attribute 'mode' failed to satisfy constraint: elementwise mode}}
  %0 = "mgb.Elemwise"(%x) {mode = "exp"} : (f32) -> f32
  return
}

// -----

func.func @too_few_operands(%x: f32) {
  // expected-error @+1 {{mode 'add' takes 2 operands, but has 1}}
  %0 = mgb.Elemwise add %x : (f32) -> f32
  return
}

// -----

func.func @too_many_operands(%x: f32) {
  // expected-error @+1 {{mode 'exp' takes 1 operand, but has 2}}
  %0 = mgb.Elemwise exp %x, %x : (f32, f32) -> f32
  return
}

// -----

func.func @kind_of_element(%x: i1) {
  // expected-error @+1 {{mode 'add' takes float or integer elements, but has 'i1'}}
  %0 = mgb.Elemwise add %x, %x : (i1, i1) -> i1
  return
}

// -----

func.func @mixed_signedness(%x: i8, %y: ui8) {
  // expected-error @+1 {{requires operand 0 to have element type 'ui8', but it has 'i8'}}
  %0 = mgb.Elemwise add %x, %y : (i8, ui8) -> ui8
  return
}

// -----

func.func @condition(%x: f32) {
  // expected-error @+1 {{requires operand 0 to have element type 'i1', but it has 'f32'}}
  %0 = mgb.Elemwise select %x, %x, %x : (f32, f32, f32) -> f32
  return
}

// -----

func.func @result_element(%x: f32) {
  // expected-error @+1 {{requires the result to have element type 'f32', but it has 'f64'}}
  %0 = mgb.Elemwise exp %x : (f32) -> f64
  return
}

// -----

func.func @predicate_result(%x: f32) {
  // expected-error @+1 {{requires the result to have element type 'f32', but it has 'i8'}}
  %0 = mgb.Elemwise lt %x, %x : (f32, f32) -> i8
  return
}

// -----

func.func @broadcast(%x: tensor<8x5xf32>, %y: tensor<8x3xf32>) {
  // expected-error @+1 {{cannot broadcast 8x5 with 8x3: axis 1 has extents 5 and 3}}
  %0 = mgb.Elemwise add %x, %y
      : (tensor<8x5xf32>, tensor<8x3xf32>) -> tensor<8x5xf32>
  return
}

// -----

func.func @broadcast_past_dynamic(%x: tensor<0xf32>, %y: tensor<?xf32>, %z: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot broadcast 0 with 2x3: axis 1 has extents 0 and 3}}
  %0 = mgb.Elemwise clip %x, %y, %z
      : (tensor<0xf32>, tensor<?xf32>, tensor<2x3xf32>) -> tensor<2x?xf32>
  return
}

// -----

func.func @result_extent(%x: tensor<1xf32>) {
  // expected-error @+1 {{gives shape 1, but its result type has 4}}
  %0 = mgb.Elemwise exp %x : (tensor<1xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @result_rank(%x: tensor<?x2xf32>) {
  // expected-error @+1 {{gives shape ?x2, but its result type has scalar}}
  %0 = mgb.Elemwise exp %x : (tensor<?x2xf32>) -> f32
  return
}

// -----

func.func @convert_shape(%x: tensor<4xf32>) {
  // expected-error @+1 {{gives shape 4, but its result type has 5}}
  %0 = mgb.TypeCvt %x : tensor<4xf32> -> tensor<5xi32>
  return
}

// -----

func.func @unknown_dtype(%x: f32) {
  // expected-error @+1 {{has unknown dtype -1}}
  %0 = mgb.TypeCvt %x {dtype = -1 : i32} : f32 -> i32
  return
}

// -----

func.func @dtype_of_other_width(%x: f32) {
  // expected-error @+1 {{dtype says 'ui8', but the elements are 'i32'}}
  %0 = mgb.TypeCvt %x {dtype = 1 : i32} : f32 -> i32
  return
}

// -----

func.func @dtype_of_other_kind(%x: f32) {
  // expected-error @+1 {{dtype says 'f32', but the elements are 'i32'}}
  %0 = mgb.TypeCvt %x {dtype = 0 : i32} : f32 -> i32
  return
}

// -----

func.func @idtype_of_other_width(%x: i8) {
  // expected-error @+1 {{idtype says 'ui16', but the elements are 'i8'}}
  %0 = mgb.TypeCvt %x {idtype = ui16} : i8 -> f32
  return
}

// -----

func.func @idtype_against_unsigned(%x: ui8) {
  // expected-error @+1 {{idtype says 'i8', but the elements are 'ui8'}}
  %0 = mgb.TypeCvt %x {idtype = si8} : ui8 -> f32
  return
}

// -----

func.func @idtype_of_no_element(%x: i64) {
  // expected-error @+1 {{idtype says 'index', but the elements are 'i64'}}
  %0 = mgb.TypeCvt %x {idtype = index} : i64 -> f32
  return
}

// -----

func.func @idtype_as_text(%x: i8) {
  // expected-error @+1 {{attribute 'idtype' failed to satisfy constraint}}
  %0 = "mgb.TypeCvt"(%x) {idtype = "ui8"} : (i8) -> f32
  return
}
