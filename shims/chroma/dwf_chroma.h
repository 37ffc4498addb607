// Optional controls of the Chroma shim. Linking it is enough (docs/chroma.md).
#ifndef DWF_CHROMA_H
#define DWF_CHROMA_H

namespace Chroma
{
namespace DwfInverterEnv
{

// Registers DWF_INVERTER. The shim does so before main, and further calls are harmless.
bool registerAll();

// Frees what the shim keeps between solves. Collective, and only before QDP_finalize.
void release();

} // namespace DwfInverterEnv
} // namespace Chroma

#endif
