"""A bar with its rate and the time that is left, with tqdm."""

import time

from tqdm import tqdm

input("Copy? ")
for _ in tqdm(range(40), unit="file"):
    time.sleep(0.25)
input("Done. ")
