from xvad_cli.main import main

main(prog_name="xvad")
