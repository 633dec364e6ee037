# A list of tasks. The build itself is CMake's.

PYTHON ?= python3
JOBS ?= $(shell nproc)
VENV := .venv/bin
FRAMEWORKS := .venv-frameworks/bin
AARCH64_TESTS := casts division maths_targets modes random_graphs
CXX_SOURCES = $(shell git ls-files '*.cpp' '*.h' '*.c')
PYTEST = $(VENV)/pytest --numprocesses $(JOBS) --dist worksteal
TIDY_FILES ?= '^(?!.*/site-packages/).*\.(c|cpp)$$'

.PHONY: build setup demo test test-frameworks test-toolchain lint format bench
.PHONY: bench-onnx bench-python bench-handwritten bench-interfaces bench-linalg devices gpu-check wheel check-install
.PHONY: bench-npbench test-aarch64 build-halide test-halide test-maths tidy
.PHONY: test-asan test-tsan build-asan build-tsan fuzz soak test-huge
.PHONY: test-opinfo bench-models bench-scaling

build:
	@scripts/setup.sh build python
	cmake --preset default
	cmake --build --preset default

setup:
	@scripts/setup.sh build lint python devices

devices:
	@scripts/setup.sh python devices

demo: build
	build/bin/mgb-run examples/add_layer_norm_gelu.mlir --check --benchmark

test: devices build
	ctest --preset default --parallel $(JOBS)
	$(PYTEST)

# PyTorch is some gigabytes, so its tests and JAX's are not in `make test`.
test-frameworks: build
	@scripts/setup.sh frameworks
	$(FRAMEWORKS)/pytest -m frameworks test/python/jit test/python/pytorch test/python/test_docs.py

# For the options of this and bench-models, see docs/pytorch.md.
test-opinfo: build
	@scripts/setup.sh frameworks
	PYTHONPATH=build/python $(FRAMEWORKS)/python test/python/on_demand/opinfo.py $(OPINFO_OPTIONS)

# For the options, see docs/maths.md.
test-maths: build
	PYTHONPATH=test/python $(VENV)/python test/python/on_demand/maths_errors.py $(MATHS_OPTIONS)

# For the options of this and fuzz, see docs/testing.md.
soak: devices build
	PYTHONPATH=test/python $(VENV)/python test/python/on_demand/soak.py $(SOAK_OPTIONS)

test-huge: devices build
	$(VENV)/pytest test/python/on_demand/huge_arrays.py

build-asan build-tsan: build-%:
	@scripts/setup.sh build python devices sanitizers
	cmake --preset $*
	cmake --build --preset $*

test-asan test-tsan: test-%: build-%
	ctest --preset $* --parallel $(JOBS)

fuzz: build-asan
	cmake --build --preset asan --target mgb-fuzzers
	MGB_BUILD_DIR=build-asan PYTHONPATH=test/python \
	  $(VENV)/python test/python/on_demand/fuzz.py $(FUZZ_OPTIONS)

test-aarch64: build
	@scripts/setup.sh aarch64
	scripts/build-aarch64-runner.sh
	MGB_TEST_AARCH64=1 $(VENV)/pytest -k "not gpu" $(AARCH64_TESTS:%=test/python/test_%.py)

# The next `make build` leaves the backend out again.
build-halide:
	@scripts/setup.sh build python
	$(VENV)/pip install --quiet --group halide
	cmake --preset default -DMGB_ENABLE_HALIDE=ON
	cmake --build --preset default

test-halide: build-halide
	$(PYTEST) -m halide test/python/test_halide.py

# conda-forge's MLIR needs the C++ library that comes with it.
test-toolchain: export LDFLAGS += $(CONDA_PREFIX:%=-L%/lib)
test-toolchain: export LD_LIBRARY_PATH := $(CONDA_PREFIX:%=%/lib)
test-toolchain:
	cmake -S examples/compiler -B build-toolchain -G Ninja \
	  -DNN_MGB_SOURCE_DIR=$(CURDIR) -DMGB_BUILD_TESTS=ON \
	  -DCMAKE_PREFIX_PATH=$(CONDA_PREFIX) -DCMAKE_CXX_FLAGS=-DNDEBUG
	cmake --build build-toolchain
	ctest --test-dir build-toolchain --output-on-failure

lint: tidy
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy
	@clang-format-22 --dry-run --Werror $(CXX_SOURCES)

# clang-tidy sees only what is configured, hence the devices, Halide, and a command
# for each file.
tidy: devices build-halide
	@scripts/setup.sh lint
	cmake --build --preset default --target mgb-lint-inputs
	cmake --preset default -DMGB_ENABLE_HALIDE=ON -DCMAKE_UNITY_BUILD=OFF
	run-clang-tidy-22 -p build -quiet -hide-progress -j $(JOBS) \
	  -load build/lib/libMgbSkipSystemHeaders.so $(TIDY_FILES)

format:
	@scripts/setup.sh lint python
	$(VENV)/ruff check --select I --fix
	$(VENV)/ruff format
	@clang-format-22 -i $(CXX_SOURCES)

# For the options, see docs/performance.md.
bench: build
	@scripts/setup.sh frameworks
	PYTHONPATH=build/python $(FRAMEWORKS)/python -m benchmarks $(BENCH_OPTIONS)

bench-onnx: build
	@scripts/setup.sh frameworks
	PYTHONPATH=build/python $(FRAMEWORKS)/python -m benchmarks.onnx_backend

bench-models: build
	@scripts/setup.sh frameworks
	PYTHONPATH=build/python $(FRAMEWORKS)/python -m benchmarks.models $(BENCH_OPTIONS)

bench-python: build
	PYTHONPATH=build/python $(VENV)/python -m benchmarks.python_calls

# NPBENCH is a checkout of github.com/spcl/npbench. For the options, see docs/numpy.md.
bench-npbench: build
	@scripts/setup.sh frameworks
	PYTHONPATH=build/python $(FRAMEWORKS)/python -m benchmarks.npbench $(NPBENCH) $(BENCH_OPTIONS)

bench-handwritten: build
	cmake --build --preset default --target mgb-bench
	build/bin/mgb-bench

bench-scaling: build
	$(VENV)/python benchmarks/scaling.py $(BENCH_OPTIONS)

bench-interfaces: build
	@scripts/setup.sh frameworks
	cmake --build --preset default --target MgbCallers
	PYTHONPATH=build/python $(FRAMEWORKS)/python -m benchmarks.interfaces

bench-linalg: build
	cmake --build --preset default --target mgb-bench-linalg
	build/bin/mgb-bench-linalg

wheel:
	@scripts/setup.sh build python
	scripts/build-wheel.sh $(PYTHON)

# For a machine with an NVIDIA GPU, PyTorch, and this Python's wheel in dist/.
gpu-check:
	$(PYTHON) -m pip install --quiet --no-index --no-deps --upgrade \
	  --find-links dist --target build-gpu-check mgb
	PYTHONPATH=build-gpu-check $(PYTHON) test/gpu_check $(GPU_CHECK_FLAGS)

check-install: wheel
	scripts/check-install.sh wheel git
