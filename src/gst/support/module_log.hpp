#pragma once

namespace vidette {

/// Sends what loadable modules log to the category vdtmodule.
void logModulesToGStreamer();

}  // namespace vidette
