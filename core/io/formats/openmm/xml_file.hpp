#pragma once

// An XML file from OpenMM's XmlSerializer, with checked access to its attributes.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <pugixml.hpp>

#include "roil/io/text/records.hpp"
#include "roil/model/box.hpp"

namespace roil::openmm {

using Node = pugi::xml_node;

/// Any fault in a node becomes an InputError with its line.
class XmlFile {
 public:
  /// `type` is "System" or "State".
  XmlFile(const std::filesystem::path& path, std::string_view type);

  Node root() const { return document_.document_element(); }
  TextLocation location(Node node) const { return location_at(node.offset_debug()); }
  [[noreturn]] void fail(Node node, std::string_view cause) const { location(node).fail(cause); }

  double real(Node node, const std::string& attribute) const;
  /// Reads an integer from 0 to `count` - 1.
  int index(Node node, const std::string& attribute, std::size_t count) const;
  Vec3d vector(Node node) const { return {real(node, "x"), real(node, "y"), real(node, "z")}; }
  /// The periodic box, if the file has one.
  std::optional<Box> box() const;

 private:
  TextLocation location_at(std::ptrdiff_t offset) const;

  TextFile file_;
  pugi::xml_document document_;
};

}  // namespace roil::openmm
