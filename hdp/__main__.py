from hdp.cli import main

main(prog_name="hdp")
