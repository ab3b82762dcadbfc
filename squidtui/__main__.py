from squidtui.cli.main import main

main(prog_name="squidtui")
