"""libfaketime 0.9.10 breaks the call behind `time.sleep`, so a skewed process waits in another."""

import select
import time

time.sleep = lambda seconds: select.select([], [], [], seconds) and None
