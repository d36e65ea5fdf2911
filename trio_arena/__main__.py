from trio_arena.cli import main

if __name__ == "__main__":
    main(prog_name="trio-arena")
