//===- LongFunctions.cpp - Host code that is too long to optimise ---------===//

#include "LongFunctions.h"

#include "Mgb/Conversion/HostEntry.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Local.h"

using llvm::BasicBlock;
using llvm::Instruction;
using namespace mlir;

static constexpr unsigned kMaxInstructions = 4096;
static constexpr unsigned kBlockLength = 256;

static llvm::SmallVector<Instruction *, 0>
listInstructions(llvm::Function &function) {
  return llvm::to_vector<0>(
      llvm::make_pointer_range(llvm::instructions(function)));
}

/// Most of what is translated only packs and unpacks memref descriptors.
static void foldDescriptors(llvm::Function &function) {
  llvm::SimplifyQuery query(function.getDataLayout());
  auto all = listInstructions(function);
  for (Instruction *instruction : all) {
    if (!isa<llvm::ExtractValueInst>(instruction))
      continue;
    if (llvm::Value *field = llvm::simplifyInstruction(instruction, query))
      instruction->replaceAllUsesWith(field);
  }
  for (Instruction *instruction : llvm::reverse(all)) {
    if (llvm::isInstructionTriviallyDead(instruction))
      instruction->eraseFromParent();
  }
}

/// From the end, so that each cut moves only one piece. Allocas must stay in
/// the first block to be part of the frame.
static void cutBlocks(llvm::Function &function) {
  BasicBlock &entry = function.getEntryBlock();
  auto all = listInstructions(function);
  unsigned length = 0;
  for (Instruction *instruction : llvm::reverse(all)) {
    length = instruction->isTerminator() ? 1 : length + 1;
    auto *slot = dyn_cast<llvm::AllocaInst>(instruction);
    if (slot && slot->isStaticAlloca()) {
      if (slot != &entry.front())
        slot->moveBefore(entry.begin());
    } else if (length >= kBlockLength && !isa<llvm::PHINode>(instruction)) {
      instruction->getParent()->splitBasicBlock(instruction);
      length = 0;
    }
  }
}

/// Whether `instruction` is an address within the views, or a load from one.
/// What the function reads there never changes.
static bool dependsOnlyOnViews(Instruction &instruction) {
  llvm::Value *address = &instruction;
  if (auto *load = dyn_cast<llvm::LoadInst>(address))
    address = load->getPointerOperand();
  if (auto *offset = dyn_cast<llvm::GetElementPtrInst>(address);
      offset && offset->hasAllConstantIndices())
    address = offset->getPointerOperand();
  return address == instruction.getFunction()->getArg(0);
}

/// Leaves no value live between blocks: each is loaded again where it is used,
/// from the views or else from the stack.
static void shortenLives(llvm::Function &function) {
  auto all = listInstructions(function);
  // From the end, so that a load's address follows the load.
  for (Instruction *instruction : llvm::reverse(all)) {
    if (isa<llvm::AllocaInst>(instruction) ||
        !instruction->isUsedOutsideOfBlock(instruction->getParent()))
      continue;
    if (!dependsOnlyOnViews(*instruction) ||
        llvm::any_of(instruction->users(), llvm::IsaPred<llvm::PHINode>)) {
      llvm::DemoteRegToStack(*instruction);
      continue;
    }
    for (llvm::Use &use : llvm::make_early_inc_range(instruction->uses())) {
      auto *user = cast<Instruction>(use.getUser());
      Instruction *copy = instruction->clone();
      copy->insertBefore(user->getIterator());
      use.set(copy);
    }
    instruction->eraseFromParent();
  }
}

void mgb::simplifyLongFunctions(llvm::Module &module) {
  for (llvm::Function &function : module) {
    StringRef name = function.getName();
    if ((!name.starts_with(kRunPrefix) && !name.starts_with(kShapesPrefix)) ||
        function.getInstructionCount() <= kMaxInstructions ||
        function.arg_empty())
      continue;
    foldDescriptors(function);
    if (function.getInstructionCount() <= kMaxInstructions)
      continue;
    cutBlocks(function);
    shortenLives(function);
    function.addFnAttr(llvm::Attribute::OptimizeNone);
    function.addFnAttr(llvm::Attribute::NoInline);
  }
}
