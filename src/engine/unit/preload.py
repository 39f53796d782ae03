"""What a waiting interpreter does once, so that no run of tests pays for pytest's start."""

import email.parser  # noqa: F401
import faulthandler  # noqa: F401
import pdb  # noqa: F401, T100
import sys
import unittest.mock  # noqa: F401

from _pytest.config import get_config
from _pytest.fixtures import getfixturemarker

# Each run searches these modules for hooks and fixtures, so let them show nothing else.
for plugin in get_config().pluginmanager.get_plugins():
    if isinstance(plugin, type(sys)):
        names = vars(plugin)
        kept = [
            name for name in names if name.startswith("pytest") or getfixturemarker(names[name])
        ]
        names["__dir__"] = kept.copy
