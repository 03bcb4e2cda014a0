"""The four papers' models, as close to their descriptions as the papers allow."""
