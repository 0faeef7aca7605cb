from regold.cli.main import main

main(prog_name="regold")
