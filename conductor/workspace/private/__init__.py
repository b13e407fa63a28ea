"""Private workspaces: each is a git repository of its own that borrows the user's objects.

workspaces   what the daemon asks for: open, save, finish
folder       one workspace on disk, and Conductor's record of it
outside      writes and reads its files with the user's repository, never with its own
own_git      makes the .git that its sessions use; lender says what that gets from the user
history      reads what sessions did with that .git, without running anything from it
saving       turns all that into a snapshot
"""
