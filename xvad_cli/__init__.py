"""The `xvad` command. Commands import their work when they run, so `--help` is instant."""
