import os

os.remove("old.txt")
print("removed")
