"""What each language's files say about a program: where it starts, what it uses, how it is built.

All of it is read from the text, and none of the code is run. Each module has a `LANGUAGE`.
"""
