#!/usr/bin/env python3
"""Write straight-line functions cut from GPU code that ships in Debian, as math.ll, crypto.ll and image.ll.

The functions derive from those packages' code, under their licences: generate them, and commit none.
"""

import argparse
from pathlib import Path

from build import CACHE, compiled, hashcat, optimised, package, write

FUNCTIONS_PER_FILE = 400


def first_sample(folder: Path) -> None:
    """The sample that the rules were tuned on: ROCm's device libraries, hashcat and darktable."""
    device_libs = next(package("rocm-device-libs").glob("usr/lib/*/amdgcn/bitcode"))
    controls = ["isa_version_900", "daz_opt_off", "finite_only_off", "unsafe_math_off"]
    controls += ["correctly_rounded_sqrt_off", "wavefrontsize64_on"]
    libraries = [device_libs / f"{name}.bc" for name in ("ocml", "ockl", *(f"oclc_{c}" for c in controls))]
    write(folder, "math", [optimised(*libraries)], FUNCTIONS_PER_FILE)

    numbers = (0, 100, 200, 1400, 1700, 6000, 6900, 11500, 15400, 17400, 18700, 25700)
    modes = [f"m{number:05}_a3-optimized" for number in numbers]
    modes += ["m01500_a0-pure", "m03200-pure", "m07400-pure", "m10700-pure", "m12400-pure"]
    write(folder, "crypto", hashcat(modes), FUNCTIONS_PER_FILE)

    kernels = sorted((package("darktable") / "usr/share/darktable/kernels").glob("*.cl"))
    write(folder, "image", compiled(kernels), FUNCTIONS_PER_FILE, flush=True)


def second_sample(folder: Path) -> None:
    """Other programs: libclc, other hashcat modes, and the kernels of silx and pyFAI."""
    write(folder, "math", [optimised(package("libclc-22") / "usr/lib/clc/amdgcn-amd-amdhsa.bc")], FUNCTIONS_PER_FILE)

    numbers = (300, 600, 900, 1300, 2400, 5100, 8000, 10100, 10800, 11700, 17800, 27800)
    write(folder, "crypto", hashcat(f"m{number:05}_a3-optimized" for number in numbers), FUNCTIONS_PER_FILE)

    kernels = [kernel for name in ("python3-silx", "python3-pyfai") for kernel in sorted(package(name).rglob("*.cl"))]
    write(folder, "image", compiled(kernels), FUNCTIONS_PER_FILE, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=CACHE)
    parser.add_argument("--second", action="store_true", help="cut the second sample instead of the first")
    arguments = parser.parse_args()
    (second_sample if arguments.second else first_sample)(arguments.folder)
