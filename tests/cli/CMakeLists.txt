add_program_tests(cli)
