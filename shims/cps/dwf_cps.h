// Optional controls of the CPS shim. Linking it is enough (docs/cps.md).
#ifndef DWF_CPS_H
#define DWF_CPS_H

namespace dwf_cps
{

enum class Mode {
    strict, // a solve that does not converge ends the run
    capped, // it warns, and returns its best solution
    off     // CPS does everything itself
};

// Starts as the environment variable DWF_CPS says, or else as strict. All ranks must agree on it.
Mode &mode();

// Frees what the shim keeps between solves. Collective, and only while QMP runs.
void release();

} // namespace dwf_cps

#endif
