//===- Places.cpp - Source places in run-time messages --------------------===//

#include "Mgb/Transforms/Places.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace mlir;

static constexpr StringLiteral kBlank = " at <op>#";

static TypeID getNumberedPlaceId() {
  static SelfOwningTypeID id;
  return id;
}

std::string mgb::describePlace(Location loc) {
  if (auto numbered = loc->findInstanceOf<OpaqueLoc>();
      numbered && numbered.getUnderlyingTypeID() == getNumberedPlaceId())
    return (kBlank + Twine(numbered.getUnderlyingLocation())).str();
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return "";
  return llvm::formatv(" at {0}:{1}:{2}",
                       llvm::sys::path::filename(place.getFilename()),
                       place.getLine(), place.getColumn());
}

std::vector<std::string> mgb::numberPlaces(Operation *root) {
  std::vector<std::string> places;
  root->walk([&](Operation *op) {
    Location loc = op->getLoc();
    op->setLoc(OpaqueLoc::get(places.size(), getNumberedPlaceId(), loc));
    places.push_back(describePlace(loc));
  });
  return places;
}

std::string mgb::fillInPlace(StringRef message, ArrayRef<std::string> places) {
  auto [before, after] = message.split(kBlank);
  size_t number = 0;
  if (after.consumeInteger(10, number) || number >= places.size())
    return message.str();
  return (before + places[number] + after).str();
}
