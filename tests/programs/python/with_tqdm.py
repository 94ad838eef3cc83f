"""A progress bar between two questions, with tqdm."""

import time

from tqdm import tqdm

for _ in tqdm(range(int(input("Steps: "))), desc="Copying"):
    time.sleep(0.12)
print("Hello,", input("Name: "))
