"""What `import climops` offers."""

from climops.api.outlook import OpenOutlook, open_outlook
from climops.api.sites import forecast

__all__ = ["OpenOutlook", "forecast", "open_outlook"]
