"""The folder that `xvad score` writes and `xvad evaluate` reads."""
