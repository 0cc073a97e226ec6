import pytest

from .builds import SMALL_SETS, sanitized_build
from .driver import Driver


@pytest.fixture
def sanitized(small_set, implementation):
    """One of the small sets, running under ASan and UBSan."""
    with Driver(sanitized_build(SMALL_SETS[small_set], implementation)) as driver:
        yield driver
