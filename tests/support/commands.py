import subprocess
import sys

XVAD = (sys.executable, "-P", "-m", "xvad_cli")


def xvad(*args, command=XVAD, **options):
    return subprocess.run([*command, *map(str, args)], capture_output=True, text=True, timeout=300, **options)
