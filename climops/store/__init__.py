"""The home folder: releases, fits, outlooks and the alert outbox. Importing it loads no data library."""
