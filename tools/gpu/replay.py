"""Has the real cuDNN compile the graphs that the simulator has noted: `python -m gpu.replay FILE`.

cuDNN plans for a GPU from a description of it, so none is needed. It runs nothing.
"""

import ctypes
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from gpu.simulate import CUDNN

# Of cuDNN's enumerations: kinds of descriptor, attributes, and the types of their values.
PLAN, HEURISTICS, DEVICE = 5, 4, 38
DEVICE_OF, DEVICE_JSON = {PLAN: 407, HEURISTICS: 204}, 2702
HANDLE, BOOLEAN, INT64, POINTER, DESCRIPTOR, TEXT = 0, 2, 3, 6, 15, 24
ELEMENTS = {BOOLEAN: ctypes.c_bool, TEXT: ctypes.c_uint8}
ELEMENTS |= dict.fromkeys((INT64, POINTER, DESCRIPTOR), ctypes.c_int64)

SHARED = {
    **dict.fromkeys(("smCountOrigin", "pciDeviceId", "cudaDeviceId", "isTccDriver"), 0),
    **dict.fromkeys(("maxRegistersPerSM", "regsPerBlock"), 65536),
    **dict.fromkeys(("maxThreadsPerBlock", "reservedSharedMemoryPerBlock"), 1024),
    **dict.fromkeys(("warpSize", "maxCtasPerSM"), 32),
    **dict.fromkeys(("smClockRateKHz", "memClockRateKHz"), 1_500_000),
    "maxThreadsPerSM": 2048,
    "maxSharedMemoryPerBlock": 49152,
    "maxBlockSize": [1024, 1024, 64],
    "maxGridSize": [2**31 - 1, 65535, 65535],
    "totalGlobalMem": 80 << 30,
    "l2CacheSize": 40 << 20,
    "supportCoopLaunch": 1,
    "driverVer": 13000,
}
GPUS = {
    "A100": {"deviceVer": 800, "multiProcessorCount": 108, "maxSharedMemoryPerBlockOptin": 166912},
    "H100": {"deviceVer": 900, "multiProcessorCount": 132, "maxSharedMemoryPerBlockOptin": 232448},
}


class Library:
    """cuDNN, planning for one GPU. Its calls end the program if they fail."""

    def __init__(self, gpu: str) -> None:
        self.library = ctypes.CDLL(str(CUDNN / "lib" / "libcudnn.so.9"))
        self.gpu, self.device = gpu, self.create(DEVICE)
        description = json.dumps(SHARED | GPUS[gpu] | {"deviceName": gpu}).encode()
        self.set(self.device, DEVICE_JSON, TEXT, *description, 0)
        self.call("Finalize", self.device)

    def fail(self, what: str) -> None:
        reason = ctypes.create_string_buffer(4096)
        self.library.cudnnGetLastErrorString(reason, len(reason))
        sys.exit(f"{self.gpu}: {what}: {reason.value.decode()}")

    def call(self, name: str, *arguments: object) -> None:
        wide = (ctypes.c_int64(x) if isinstance(x, int) else x for x in arguments)
        if status := getattr(self.library, f"cudnnBackend{name}")(*wide):
            self.fail(f"{name} failed with {status}")

    def create(self, kind: int) -> int:
        descriptor = ctypes.c_int64()
        self.call("CreateDescriptor", kind, ctypes.byref(descriptor))
        if kind in DEVICE_OF:
            self.set(descriptor.value, DEVICE_OF[kind], DESCRIPTOR, self.device)
        return descriptor.value

    def set(self, descriptor: int, name: int, form: int, *values: int) -> None:
        array = (ELEMENTS.get(form, ctypes.c_int) * len(values))(*values)
        self.call("SetAttribute", descriptor, name, form, len(values), array)

    def get(self, descriptor: int, name: int, form: int, *values: int) -> None:
        array, count = (ELEMENTS[form] * len(values))(*values), ctypes.c_int64()
        self.call("GetAttribute", descriptor, name, form, len(values), ctypes.byref(count), array)
        if not count.value:
            self.fail("no engine knows the graph")


def replay(lines: list[str], library: Library) -> int:
    """Make the calls, and return how many plans were compiled."""
    real, plans = {}, 0
    for line in lines:
        verb, *words = line.split()
        noted, *arguments = map(int, words)
        if verb == "create":
            real[noted] = library.create(*arguments)
            plans += arguments == [PLAN]
        elif verb == "finalize":
            library.call("Finalize", real[noted])
        else:
            name, form, *values = arguments
            values = [real[value] for value in values] if form == DESCRIPTOR else values
            if form != HANDLE:  # The description of the GPU stands in for it.
                getattr(library, verb)(real[noted], name, form, *values)
    return plans


def load_driver() -> None:
    """cuDNN hands each kernel that it has compiled to the driver."""
    with tempfile.TemporaryDirectory() as folder:
        driver, source = Path(folder, "libcuda.so.1"), Path(__file__).with_name("idle_driver.c")
        flags = ["-shared", "-fPIC", f"-Wl,-soname,{driver.name}"]
        subprocess.run(["gcc", *flags, source, "-o", driver], check=True)
        ctypes.CDLL(str(driver))


if __name__ == "__main__":
    load_driver()
    calls = Path(sys.argv[1]).read_text().splitlines()
    for gpu in GPUS:
        print(f"{gpu}: {replay(calls, Library(gpu))} plans")
