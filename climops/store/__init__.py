"""The home folder: releases, fits, outlooks and the alert outbox. All SQL is in this package."""
