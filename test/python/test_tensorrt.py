"""Generated TensorRT projects. test/unit/TensorRT has the tests of their logic."""

import importlib.util
import json
import os
import shlex
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from support.build import BUILD_DIR, SOURCE_DIR, configured_path
from support.devices import require
from support.exported import run, translate

UNIT = SOURCE_DIR / "test/unit/TensorRT"
CXX = configured_path("CMAKE_CXX_COMPILER")  # There may be no `c++`.
ODD = "it's #a (b) & `c` d"


def generate(folder, options, encoding="utf-8"):
    path = folder / "options.json"
    text = options if isinstance(options, str) else json.dumps(options)
    path.write_text(text, encoding)
    project = folder / "a project"
    flags = "--mgb-to-tensorrt", f"--output-dir={project}", f"--options={path}"
    translate(UNIT / "plugins.mlir", *flags, "--target=sm_90")
    return project


def configure(project, *flags):
    command = "cmake", "-GNinja", "-S", project, "-B", project / "build", *flags
    run(
        *command,
        f"-DCMAKE_CXX_COMPILER={CXX}",
        f"-DCMAKE_PREFIX_PATH={SOURCE_DIR};{BUILD_DIR}",
    )


def read_options(project):
    return json.loads((project / "mgb-project.json").read_text())["options"]


def test_options_reach_the_compiler_as_they_are(tmp_path):
    (tmp_path / ODD / "include").mkdir(parents=True)
    for header in "NvInferRuntime.h", "cuda_runtime_api.h":
        (tmp_path / ODD / "include" / header).touch()
    flags = [f'-DTEXT="{ODD} /* //"', '-DEND=") message(FATAL_ERROR x) #']
    options = {"project_name": "my-ops", "tensorrt_root": ODD, "install_dir": ODD}
    options |= {"includes": [f"{ODD}/include"], "libs": ["m"], "flags": flags}
    project = generate(tmp_path, options)
    configure(project, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")

    fixed = SOURCE_DIR / "lib/Export/TensorRT/Project/CMakeLists.txt"
    assert (project / "CMakeLists.txt").read_text() == fixed.read_text()
    commands = json.loads((project / "build/compile_commands.json").read_text())
    words = run("sh", "-c", 'printf "%s\\n" ' + commands[0]["command"]).decode()
    assert {*flags, f"{tmp_path}/{ODD}/include"} <= set(words.splitlines())
    link = run("ninja", "-C", project / "build", "-t", "commands").splitlines()[-1]
    assert {"libmy-ops.so", "-lm"} <= set(shlex.split(link.decode()))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tensorrt": "/opt"}, "option 'tensorrt' is unknown: the options are"),
        ({"flags": "-O2"}, "option 'flags' must be a list"),
        ({"plugin_version": 2}, "must hold text in quotes, but has 2"),
        ({"project_name": 'a") #'}, "must hold a name"),
        ({"libs": ["-lm; true"]}, "must hold a name"),
        ({"flags": ["SHELL:-a -b"]}, "start with '-'"),
        ({"flags": ["-Da;-Db"]}, "which CMake reserves"),
        ({"includes": ["$<1:a>"]}, "which CMake reserves"),
        ({"tensorrt_root": "/* a"}, "which CMake reserves"),
        ({"install_dir": 'a" b'}, "which CMake reserves"),
        ({"plugin_namespace": "a\0b"}, "no control characters"),
        (r'{"flags": ["-a\":"], "fl\u0061gs" : []}', "option 'flags' is given twice"),
        ("[]", "must be a JSON object"),
        ('{"libs": [],\n}', r"options.json: \[2:"),
    ],
)
def test_bad_options_write_nothing(options, message, tmp_path):
    with pytest.raises(RuntimeError, match=message):
        generate(tmp_path, options)
    assert os.listdir(tmp_path) == ["options.json"]


def test_names_survive_trigraphs(tmp_path):
    project = generate(tmp_path, {"plugin_namespace": 'a??/"; b'})
    includes = f"-I{SOURCE_DIR}/include"
    text = run("clang-22", "-E", "-trigraphs", includes, project / "Plugins.cpp")
    assert rb'"a\?\?/\"; b"' in text


def test_options_as_windows_saves_them(tmp_path):
    project = generate(tmp_path, '{\r\n\t"mgb_root": "~/é"\r\n}\r\n', "utf-8-sig")
    assert read_options(project)["mgb_root"] == str(Path.home() / "é")


def test_only_our_own_files_are_replaced(tmp_path):
    generate(tmp_path, {})
    project = generate(tmp_path, {"project_name": "again"})
    assert read_options(project)["project_name"] == "again"
    (project / "mgb-project.json").unlink()
    with pytest.raises(RuntimeError, match="no part of an mgb project"):
        generate(tmp_path, {})


def test_manager(tmp_path, monkeypatch):
    project = generate(tmp_path, {"plugin_namespace": "ours"})
    listing = run(sys.executable, project / "manager.py").decode()
    assert "ScaleShift\n  scale: f32\n  offsets: f32[?]\n" in listing
    assert "  (f16[?, ?], f32[?, ?]) -> (f16[?, ?])\n" in listing

    tensorrt, creator, network = mock.Mock(), mock.Mock(), mock.Mock()
    registry = tensorrt.get_plugin_registry()
    registry.get_creator.side_effect = lambda *_: (
        registry.load_library.called and creator
    )
    monkeypatch.setitem(sys.modules, "tensorrt", tensorrt)
    spec = importlib.util.spec_from_file_location("manager", project / "manager.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    manager = module.PluginManager()
    with pytest.raises(FileNotFoundError, match="build the project first"):
        manager.load()

    (project / "libmgb_plugins.so").touch()
    manager.load()
    manager.add(network, "ScaleShift", "xy", offsets=[1, 2], scale=np.float32(0.5))
    registry.load_library.assert_called_once_with(str(project / "libmgb_plugins.so"))
    registry.get_creator.assert_called_with("ScaleShift", "1", "ours")
    fields = [call.args for call in tensorrt.PluginField.call_args_list]
    assert [(name, x.tolist(), x.dtype, kind) for name, x, kind in fields] == [
        ("offsets", [1, 2], np.int64, tensorrt.PluginFieldType.INT64),
        ("scale", [0.5], np.float64, tensorrt.PluginFieldType.FLOAT64),
    ]
    network.add_plugin_v3.assert_called_once_with(
        ["x", "y"], [], creator.create_plugin()
    )


@pytest.mark.skipif("TENSORRT_ROOT" not in os.environ, reason="needs TENSORRT_ROOT")
def test_mock_host(tmp_path):
    cuda = require(BUILD_DIR / "test/stand-ins/libcuda.so.1", "needs CUDA's stand-in")
    options = {"plugin_namespace": 'a "b"; // c', "install_dir": ODD}
    project = generate(tmp_path, options | {"flags": ["-Wall", "-Wextra", "-Werror"]})
    configure(project)
    run("cmake", "--build", project / "build", "--parallel=1", "--target=install")

    library = tmp_path / ODD / "libmgb_plugins.so"
    symbols = run("nm", "-D", "--defined-only", "--format=just-symbols", library)
    assert symbols.split() == [b"getCreators", b"setLoggerFinder"]

    cache = (project / "build/CMakeCache.txt").read_text().splitlines()
    includes = [x.partition("=")[2] for x in cache if "_INCLUDE_DIR:PATH=" in x]
    run(
        *(CXX, "-std=c++17", UNIT / "MockHost.cpp", "-o", tmp_path / "host"),
        *(f"-isystem{folder}" for folder in includes),
        *(cuda, f"-Wl,-rpath,{cuda.parent}", "-lgmock", "-lgtest", "-lgtest_main"),
    )
    assert b"PASSED  ] 6 tests" in run(
        "env", f"MGB_PLUGINS={library}", tmp_path / "host"
    )
