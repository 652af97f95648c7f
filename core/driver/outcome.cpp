#include "roil/driver/outcome.hpp"

#include <new>

#include "roil/device/ranks/communicator.hpp"
#include "roil/model/errors.hpp"

namespace roil::driver {

Outcome outcome_of(const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error)) return {bad_input, error.what()};
  if (dynamic_cast<const InstabilityError*>(&error)) return {unstable, error.what()};
  if (const auto* other = dynamic_cast<const RankFailure*>(&error))
    return {static_cast<ExitStatus>(other->status), error.what()};
  if (dynamic_cast<const std::bad_alloc*>(&error)) return {failed, "the host is out of memory"};
  return {failed, error.what()};
}

}  // namespace roil::driver
