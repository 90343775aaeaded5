"""Spins in known functions. The argument chooses how: plain, fork or serve.

def leaf(): this is no definition.
"""

import os
import sys
import time


def leaf(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        for number in range(5000):
            number *= 3


class Shape:
    @staticmethod
    def area(seconds):
        sorted([seconds], key=leaf)  # through C code, and back


def in_child():
    leaf(0.05)
    os._exit(0)


def main(how):
    if how == "fork" and os.fork() == 0:
        in_child()
    print(os.getpid(), os.wait()[0] if how == "fork" else "", flush=True)
    Shape.area(60 if how == "serve" else 0.1)


main(sys.argv[1])
