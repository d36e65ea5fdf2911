"""From someone's files to a supervised process. It knows no game.

Bots and checked programs take one path:

    hand_ins    archives and renamed files become the folder that their author worked in
    candidates  by the rules of `languages`, its files give each program in it a recipe
    sources     the list of its files, their version and the recipe make a `Source`
    builds      the source is copied and built, once for each version
    process     the command runs under supervision, in the `sandbox` if that is wanted

If a program does not build or start, `needs` finds out whether the machine is at fault.
"""
