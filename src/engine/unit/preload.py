"""What a waiting interpreter does once, so that no run of tests pays for pytest's start."""

import email.parser  # noqa: F401
import faulthandler  # noqa: F401
import pdb  # noqa: F401, T100
import sys  # noqa: F401
import unittest.mock  # noqa: F401

from _pytest.config import get_config

get_config()
