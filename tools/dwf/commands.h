/* The commands of dwf. Each takes the arguments from its own name on, and returns an exit code. */
#ifndef TOOL_COMMANDS_H
#define TOOL_COMMANDS_H

int run_check(int argc, char **argv);
int run_info(int argc, char **argv);
int run_convert(int argc, char **argv);
int run_generate(int argc, char **argv);
int run_propagator(int argc, char **argv);
int run_pion(int argc, char **argv);
int run_solvers(int argc, char **argv);

#endif
