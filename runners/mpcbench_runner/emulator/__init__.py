"""The emulated Cortex-M4 boards, which run a real board's image and model its cycles."""

from mpcbench_runner.emulator.board import EmulatedBoard, Stop
from mpcbench_runner.emulator.faults import Fault
from mpcbench_runner.emulator.image import Image, load_image
from mpcbench_runner.emulator.link import EmulatorError
from mpcbench_runner.emulator.program import MODEL_VERSION

__all__ = [
    "MODEL_VERSION",
    "EmulatedBoard",
    "EmulatorError",
    "Fault",
    "Image",
    "Stop",
    "load_image",
]
