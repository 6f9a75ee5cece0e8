"""What wrap gives agy, for good. Never run against agy."""

import os

from recall.adapters._agent import user_folder
from recall.adapters._install import Installer
from recall.adapters.agy._inject import CONFIG, changes

INSTALLER = Installer(
    lambda variables: os.path.join(user_folder(variables, "HOME", ""), CONFIG),
    lambda place: changes(place.offer, place.config, place.project, place.mcp),
)
