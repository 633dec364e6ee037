"""Loads this project's TensorRT plugins, lists them, and adds them to networks.

Run it to print the list, which needs no TensorRT.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

_FOLDER = Path(__file__).resolve().parent


class PluginManager:
    """`library` is by default beside this file, or in its `build` folder."""

    def __init__(self, library: str | Path | None = None) -> None:
        project = json.loads((_FOLDER / "mgb-project.json").read_bytes())
        self._options = project["options"]
        self.ops: dict[str, Any] = {op["name"]: op for op in project["plugins"]}
        name = f"lib{self._options['project_name']}.so"
        usual = [_FOLDER / name, _FOLDER / "build" / name]
        self._candidates = [Path(library)] if library else usual

    def load(self, registry: Any = None) -> None:
        """Adds the plugins to a registry, by default TensorRT's global one."""
        import tensorrt

        registry = registry or tensorrt.get_plugin_registry()
        if all(self._find_creator(registry, name) for name in self.ops):
            return
        library = next((path for path in self._candidates if path.is_file()), None)
        if library is None:
            places = " or ".join(map(str, self._candidates))
            raise FileNotFoundError(f"build the project first: there is no {places}")
        if not registry.load_library(str(library.resolve())):
            raise RuntimeError(f"TensorRT could not load {library}")

    def create(self, name: str, /, **attributes: Any) -> Any:
        """An `IPluginV3`. Each attribute is a number or a list of numbers."""
        import tensorrt

        if name not in self.ops:
            raise KeyError(f"no plugin is named {name!r}: there are {list(self.ops)}")
        registry = tensorrt.get_plugin_registry()
        self.load(registry)
        # Fields do not own their arrays. The plugin converts and checks them.
        arrays = {key: _widen(key, value) for key, value in attributes.items()}
        kinds = {
            "i": tensorrt.PluginFieldType.INT64,
            "f": tensorrt.PluginFieldType.FLOAT64,
        }
        fields = [
            tensorrt.PluginField(key, array, kinds[array.dtype.kind])
            for key, array in arrays.items()
        ]
        plugin = self._find_creator(registry, name).create_plugin(
            name, tensorrt.PluginFieldCollection(fields), tensorrt.TensorRTPhase.BUILD
        )
        if plugin is None:
            raise ValueError(f"{name} refused its attributes: TensorRT's log says why")
        return plugin

    def add(
        self, network: Any, name: str, inputs: Sequence[Any], /, **attributes: Any
    ) -> Any:
        """Adds a layer to an `INetworkDefinition`, and returns the layer."""
        return network.add_plugin_v3(list(inputs), [], self.create(name, **attributes))

    def _find_creator(self, registry: Any, name: str) -> Any:
        options = self._options
        return registry.get_creator(
            name, options["plugin_version"], options["plugin_namespace"]
        )


def _widen(name: str, value: Any) -> Any:
    array = np.atleast_1d(value)
    if array.ndim != 1 or array.dtype.kind not in "biuf":
        raise TypeError(f"attribute {name!r} must be a number or a list of numbers")
    is_float = array.dtype.kind == "f" and array.size > 0
    return array.astype(np.float64 if is_float else np.int64)


if __name__ == "__main__":
    for op in PluginManager().ops.values():
        print(op["name"])
        for attribute in op["attributes"]:
            print(f"  {attribute['name']}: {attribute['type']}")
        for row in op["rows"]:
            print(f"  ({', '.join(row['inputs'])}) -> ({', '.join(row['outputs'])})")
