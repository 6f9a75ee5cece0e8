"""Install for good what wrap gives agy.

This was never run against agy.
"""

import os

from recall.adapters._agy.inject import CONFIG, changes
from recall.adapters._base.injection import user_folder
from recall.adapters._base.installation import Installer

INSTALLER = Installer(
    lambda variables: os.path.join(user_folder(variables, "HOME", ""), CONFIG),
    lambda place: changes(place.offer, place.config, place.project, place.mcp),
)
