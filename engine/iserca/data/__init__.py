"""From a file to a project, from a project to features, and back out again.

In:        reading -> readers/ (cells) -> guessing/ (kinds, roles) -> building -> dataset
Kept:      opening and adding fill a project, whose dataset lives in storage/
Learned:   features weighs the parts that columns give: numbers, vectors, words, pictures, encoders
Exchanged: importing takes links and labels; export, writers and group_folders give them
"""
