#include "frontend/elements.h"

#include <clang/AST/RecordLayout.h>

#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

constexpr std::size_t most_fields = 4096;

struct ArrayField {
  Field field;
  QualType type;
  std::size_t numbers_before;
};

struct FieldLister {
  void add(QualType type, const std::string& name, std::size_t offset) {
    if (const ConstantArrayType* array = context.getAsConstantArrayType(type)) {
      const std::size_t step = context.getTypeSizeInChars(array->getElementType()).getQuantity();
      for (std::size_t k = 0; k < array->getZExtSize() && fields.size() < most_fields; ++k)
        add(array->getElementType(), fmt::format("{}[{}]", name, k), offset + (k * step));
    } else if (is_ndarray(type) && arrays != nullptr) {
      arrays->push_back({{name, DType::record, offset}, type, fields.size()});
    } else if (const auto dtype = dtype_of(context, type);
               dtype == DType::record || holds_owning_array(type)) {
      is_our_class(type, "tuple") ? add_tuple(type, name, offset) : add_members(type, name, offset);
    } else if (dtype) {
      fields.push_back({name, *dtype, offset});
      if (signs == Signs::either &&
          (type->isEnumeralType() || type->isSpecificBuiltinType(BuiltinType::Char_S)))
        add_with_other_sign(type, name, offset);
    }
  }

  void add_with_other_sign(QualType type, const std::string& name, std::size_t offset) {
    const QualType other = context.getIntTypeForBitwidth(context.getTypeSize(type),
                                                         !type->isSignedIntegerOrEnumerationType());
    if (const auto dtype = dtype_of(context, other)) fields.push_back({name, *dtype, offset});
  }

  // A tuple holds a tuple of the rest, and then its first.
  void add_tuple(QualType type, const std::string& name, std::size_t offset) {
    const CXXRecordDecl* tuple = type->getAsCXXRecordDecl();
    if (tuple->getNumBases() == 1)
      return add_system_tuple(*tuple->bases_begin()->getType()->getAsCXXRecordDecl(), name, offset);
    for (int k = 0; !tuple->field_empty(); ++k) {
      const FieldDecl* rest = *tuple->field_begin();
      const FieldDecl* first = *std::next(tuple->field_begin());
      add(first->getType(), fmt::format("{}[{}]", name, k),
          offset + (context.getFieldOffset(first) / 8));
      offset += context.getFieldOffset(rest) / 8;
      tuple = rest->getType()->getAsCXXRecordDecl();
    }
  }

  // In libstdc++ both are bases, and the last level has no rest.
  void add_system_tuple(const CXXRecordDecl& level, const std::string& name, std::size_t offset,
                        int k = 0) {
    for (const CXXBaseSpecifier& base : llvm::reverse(level.bases())) {
      const CXXRecordDecl* part = base.getType()->getAsCXXRecordDecl();
      const std::size_t at =
          offset + context.getASTRecordLayout(&level).getBaseClassOffset(part).getQuantity();
      if (part->field_empty()) {
        add_system_tuple(*part, name, at, k + 1);
      } else {
        add(part->field_begin()->getType(), fmt::format("{}[{}]", name, k), at);
      }
    }
  }

  void add_members(QualType type, const std::string& name, std::size_t offset) {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    const ASTRecordLayout& layout = context.getASTRecordLayout(record);
    for (const CXXBaseSpecifier& base : record->bases()) {
      const auto shift = layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl());
      add(base.getType(), name, offset + shift.getQuantity());
    }
    for (const FieldDecl* field : record->fields()) {
      if (field->isBitField()) continue;
      const std::string own = record->isInStdNamespace() && record->getName() == "array"
                                  ? ""
                                  : field->getNameAsString();
      add(field->getType(),
          fmt::format("{}{}{}", name, name.empty() || own.empty() ? "" : ".", own),
          offset + (layout.getFieldOffset(field->getFieldIndex()) / 8));
    }
  }

  const ASTContext& context;
  Signs signs;
  std::vector<Field> fields{};
  std::vector<ArrayField>* arrays = nullptr;  // If they are wanted.
};

}  // namespace

std::optional<DType> dtype_of(const ASTContext& context, QualType type) {
  if (const auto* enumeration = type->getAsEnumDecl()) type = enumeration->getIntegerType();
  if (type->isBooleanType()) return DType::bool_;
  if (type->isIntegerType() && context.getTypeSize(type) <= 64) {
    const DType narrowest = type->isSignedIntegerType() ? DType::int8 : DType::uint8;
    return static_cast<DType>(static_cast<int>(narrowest) +
                              llvm::Log2_64(context.getTypeSize(type) / 8));
  }
  if (type->isSpecificBuiltinType(BuiltinType::Float)) return DType::float32;
  if (type->isSpecificBuiltinType(BuiltinType::Double)) return DType::float64;
  if (is_our_class(type, "__half")) return DType::float16;
  if (is_our_class(type, "__nv_bfloat16")) return DType::bfloat16;
  if (is_our_class(type, "complex")) {
    const auto part = dtype_of(context, element_of(type));
    if (part == DType::float32) return DType::complex64;
    if (part == DType::float64) return DType::complex128;
  }
  // libstdc++'s pair and tuple define their own assignment, but are no less plain.
  const bool is_plain =
      type.isTriviallyCopyableType(context) ||
      (is_our_class(type, "pair tuple") && type.isTriviallyCopyConstructibleType(context));
  if (type->isRecordType() && !is_ndarray(type) && is_plain) {
    return DType::record;
  }
  return std::nullopt;
}

std::vector<Field> fields_of(const ASTContext& context, QualType type, Signs signs) {
  FieldLister lister{context, signs};
  if (type->isRecordType() && !type->isIncompleteType() && dtype_of(context, type) == DType::record)
    lister.add(type, "", 0);
  return std::move(lister.fields);
}

std::optional<std::string> describe_returned(const ASTContext& context, QualType type,
                                             EntryPoint& entry) {
  if (!only_frees_arrays(type)) return "an object with a destructor";
  std::vector<ArrayField> arrays;
  FieldLister lister{.context = context, .signs = Signs::exact, .arrays = &arrays};
  lister.add(type, "", 0);
  entry.returned.size = context.getTypeSizeInChars(type).getQuantity();

  // The numbers make up a struct of their own.
  std::vector<Field>& numbers = lister.fields;
  std::size_t size = 0;
  std::uint16_t alignment = 1;
  for (Field& number : numbers) {
    const ElementType element(number.dtype);
    size = llvm::alignTo(size, element.alignment);
    entry.returned.numbers.push_back({number.offset, size, element.size});
    number.offset = std::exchange(size, size + element.size);
    alignment = std::max(alignment, element.alignment);
  }
  if (numbers.size() == 1) entry.result = numbers[0].dtype;
  if (numbers.size() > 1)
    entry.result = {DType::record, static_cast<std::uint32_t>(llvm::alignTo(size, alignment)),
                    alignment};

  for (const auto& [field, array, numbers_before] : arrays) {
    const QualType element = element_of(array);
    const auto dtype = dtype_of(context, element);
    if (!is_owning_array(array)) return "an ndarray, which does not own its elements";
    if (!dtype || rank_of(array) > max_rank) return "an array of that type";
    const TypeInfoChars layout = context.getTypeInfoInChars(element);
    entry.returned.arrays.push_back(
        {field.offset,
         {*dtype, static_cast<std::uint32_t>(layout.Width.getQuantity()),
          static_cast<std::uint16_t>(layout.Align.getQuantity())},
         rank_of(array)});
    entry.result_fields.push_back(
        {field.name.empty() ? "return" : field.name, *dtype,
         numbers_before < numbers.size() ? numbers[numbers_before].offset : size});
  }
  llvm::append_range(entry.result_fields, numbers);
  return std::nullopt;
}

}  // namespace jitrun::frontend
