"""Run by Python at start-up in a sandbox. An agent's requirements come before bundled packages."""

import site
import sys

sys.path.append("/opt/fogbox")
site.addsitedir("/opt/requirements")
site.addsitedir("/opt/packages")
