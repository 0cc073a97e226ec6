"""The text that `engine init` offers as a start."""

import tomli_w

from mpcbench.errors import InputError
from mpcbench.intake import liboqs
from mpcbench.intake.layouts import Survey, draft_engines, plain_name
from mpcbench.sets.sources import SourceTree

_HEADING = "# A draft: correct it, then run `mpcbench engine check` on its folder.\n"
_BUILD_FILES = {"meson.build": "meson", "CMakeLists.txt": "cmake", "Makefile": "make"}
_TOP = """\
name = "{name}"
version = "unknown"
licence = "unknown"
waived_checks = ["alignment", "overlap", "exact-output"]

"""
_OWN_BUILD = """\
# Name the static libraries that the build makes, and the folders in which it generates api.h.
[build]
system = "{system}"
options = []
libraries = ["lib{name}.a"]
include_dirs = []

[sets."{name}"]

[implementations.default]
platforms = ["host", "cortex-m4"]
include_dirs = []
defines = {{}}
"""
_PREPARED = """\
# The tree has no api.h. This command runs in it, read-only and with no network, and must leave
# api.h, and any generated sources or static libraries, in the folder $MPCBENCH_OUT.
[prepare]
command = ["sh", "prepare.sh"]
sources = ["*.c", "*.a"]

[sets."{name}"]

[implementations.default]
sources = ["*.c"]
exclude = []
include_dirs = []
defines = {{}}
"""
_DETACHED_EXAMPLE = """
# If the code has no crypto_sign, name its functions and sizes:
# [detached]
# header = "scheme.h"
# keypair = "scheme_keygen(pk, sk)"
# sign = "scheme_sign(sig, siglen, m, mlen, sk)"
# verify = "scheme_verify(sig, siglen, m, mlen, pk)"
# public_key_bytes = 32
# secret_key_bytes = 32
# signature_bytes = "SCHEME_SIGNATURE_SIZE"
"""
_PARAMETER_EXAMPLE = """
# A declared parameter becomes a define, and can be overridden in a spec:
# [parameters.tau]
# type = "integer"
# define = "TAU"
# minimum = 1
# maximum = 64
# default = 16
"""


def draft_manifest(tree: SourceTree, name: str, survey: Survey | None = None) -> str:
    if liboqs.describes_itself(tree.files):
        return _HEADING + tomli_w.dumps(liboqs.draft_engine(tree.files, name).manifest)
    if not any(path.rpartition("/")[2] == "api.h" for path in tree.files):
        system = next((name for file, name in _BUILD_FILES.items() if file in tree.files), None)
        text = (_TOP + (_OWN_BUILD if system else _PREPARED)).format(
            name=plain_name(name), system=system
        )
        return _HEADING + text + _DETACHED_EXAMPLE + _PARAMETER_EXAMPLE
    # Where no api.h is the interface, a guess is still something to correct.
    lenient = survey and (lambda guess, folders: survey(guess, folders) or folders)
    drafts = draft_engines(tree, name, lenient)
    if len(drafts) > 1:
        raise InputError(f"{name} holds {len(drafts)} parameter sets; name the folder of one")
    # Its reader is about to correct it.
    drafts[0].manifest.pop("unsurveyed", None)
    return _HEADING + tomli_w.dumps(drafts[0].manifest) + _PARAMETER_EXAMPLE
