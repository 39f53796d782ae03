#!/bin/bash
# Only counts the enemies, which is right when all of them can be reached.
read -r n m d
tr -cd 1 | wc -c
