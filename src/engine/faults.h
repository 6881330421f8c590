/* Turning the signals that kernels cause into failures of their blocks. */
#pragma once

#include "engine/block.h"

/* Installs the handlers, or puts them back if the program has since installed its own. Signals
 * that no kernel caused go on to the program's. */
void faults_claim_signals(void);
/* Gives the calling worker a stack for handlers, and floating-point modes that never trap. */
void faults_adopt_thread(unsigned worker);
/* The block that this thread's signals belong to; NULL for none. */
void faults_blame(Block *block);
/* Waits until no other worker runs a block of this failed context, and interrupts those that take
 * long: they may be in a loop that never ends. */
void faults_stop_others(const EngineContext *context);
