"""The self-contained page of an outlook: its shell and its charts. Each product brings its own section."""
