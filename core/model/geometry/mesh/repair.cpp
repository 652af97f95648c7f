#include "roil/model/geometry/mesh/repair.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

#include "roil/model/geometry/mesh/fill_holes.hpp"
#include "roil/model/geometry/triangle.hpp"

namespace roil::fluid {
namespace {

/// Triangles that are joined by edges of two triangles.
struct Piece {
  std::vector<int> triangles;
  double area = 0;
  /// Whether it has edges of one triangle, and of more than two.
  bool has_rim = false, branches = false;

  bool closed() const { return !has_rim && !branches; }
};

/// A mesh, and which of its triangles have been turned over.
struct Turning {
  Mesh& mesh;
  std::vector<bool> turned;

  void turn(int triangle) {
    std::swap(mesh.triangles[triangle][1], mesh.triangles[triangle][2]);
    turned[triangle].flip();
  }
  void turn(const Piece& piece) {
    for (const int triangle : piece.triangles) turn(triangle);
  }
};

/// Keeps one of the triangles that share three points, and says which were given both ways round.
std::vector<bool> drop_doubles(Mesh& mesh) {
  std::vector<std::pair<Mesh::Triangle, bool>> sorted;
  sorted.reserve(mesh.triangles.size());
  for (Mesh::Triangle t : mesh.triangles) {
    std::rotate(t.begin(), std::min_element(t.begin(), t.end()), t.end());
    sorted.push_back({{t[0], std::min(t[1], t[2]), std::max(t[1], t[2])}, t[1] > t[2]});
  }
  std::stable_sort(sorted.begin(), sorted.end());

  mesh.triangles.clear();
  std::vector<bool> two_sided;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const auto& [t, reversed] = sorted[i];
    if (i == 0 || t != sorted[i - 1].first) {
      mesh.triangles.push_back(reversed ? Mesh::Triangle{t[0], t[2], t[1]} : t);
      two_sided.push_back(false);
    } else if (reversed != sorted[i - 1].second) {
      two_sided.back() = true;
    }
  }
  return two_sided;
}

/// Finds the pieces, and turns the triangles of each the way that most of its area was given.
std::vector<Piece> align_pieces(Turning& state) {
  const Mesh& mesh = state.mesh;
  struct Contacts {
    int neighbours[3];
    bool agrees[3];
    std::uint8_t count = 0;
    bool has_rim = false, branches = false, seen = false, turns = false;
  };
  std::vector<Contacts> contacts(mesh.triangles.size());
  Edges(mesh).for_each([&](std::span<const Side> sides) {
    for (std::size_t k = 0; k < sides.size(); ++k) {
      Contacts& own = contacts[sides[k].triangle];
      own.has_rim |= sides.size() == 1;
      own.branches |= sides.size() > 2;
      if (sides.size() != 2) continue;
      own.neighbours[own.count] = sides[1 - k].triangle;
      own.agrees[own.count++] = sides[0].from != sides[1].from;
    }
  });

  std::vector<Piece> pieces;
  for (int seed = 0; seed < std::ssize(contacts); ++seed) {
    if (std::exchange(contacts[seed].seen, true)) continue;
    Piece piece{{seed}};
    double turned_area = 0;
    for (std::size_t next = 0; next < piece.triangles.size(); ++next) {
      const int t = piece.triangles[next];
      const Contacts& own = contacts[t];
      if (own.turns) state.turn(t);
      const double area = norm(area_vector(corners(mesh.points, mesh.triangles[t])));
      piece.area += area;
      if (state.turned[t]) turned_area += area;
      piece.has_rim |= own.has_rim;
      piece.branches |= own.branches;
      for (int k = 0; k < own.count; ++k) {
        Contacts& other = contacts[own.neighbours[k]];
        if (std::exchange(other.seen, true)) continue;
        other.turns = own.turns == own.agrees[k];
        piece.triangles.push_back(own.neighbours[k]);
      }
    }
    if (2 * turned_area > piece.area) state.turn(piece);
    pieces.push_back(std::move(piece));
  }
  return pieces;
}

/// Drops the walls at which two parts of an assembly touch, and says whether there were any.
bool drop_shared_walls(Turning& state, const std::vector<Piece>& pieces,
                       const std::vector<bool>& two_sided) {
  std::vector<bool> dropped(two_sided.size());
  for (const Piece& piece : pieces) {
    if (piece.has_rim || !piece.branches ||
        !std::all_of(piece.triangles.begin(), piece.triangles.end(),
                     [&](int t) { return two_sided[t]; })) {
      continue;
    }
    for (const int t : piece.triangles) dropped[t] = true;
  }
  std::size_t kept = 0;
  for (std::size_t t = 0; t < dropped.size(); ++t) {
    if (dropped[t]) continue;
    state.mesh.triangles[kept] = state.mesh.triangles[t];
    state.turned[kept++] = state.turned[t];
  }
  state.mesh.triangles.resize(kept);
  state.turned.resize(kept);
  return kept < dropped.size();
}

double enclosed_volume(const Mesh& mesh, const Piece& piece, Vec3d origin) {
  double sum = 0;
  for (const int t : piece.triangles) {
    const Corners c = corners(mesh.points, mesh.triangles[t]);
    sum += dot(c[0] - origin, area_vector(c)) / 3;
  }
  return sum;
}

bool surrounds(const Mesh& mesh, const Piece& piece, Vec3d point) {
  int winding = 0;
  for (const int t : piece.triangles) {
    Corners c = corners(mesh.points, mesh.triangles[t]);
    for (Vec3d& corner : c) corner -= point;
    scan(c, {0, 1}, {0, 1}, [&](int, int, double z, int sign) { winding += z > 0 ? sign : 0; });
  }
  return winding != 0;
}

/// A piece's furthest points in each direction along the axes.
std::vector<Vec3d> outermost_points(const Mesh& mesh, const Piece& piece) {
  std::vector<Vec3d> result(6, mesh.points[mesh.triangles[piece.triangles[0]][0]]);
  for (const int t : piece.triangles) {
    for (const Vec3d point : corners(mesh.points, mesh.triangles[t])) {
      for (int axis = 0; axis < 3; ++axis) {
        if (point[axis] < result[axis][axis]) result[axis] = point;
        if (point[axis] > result[axis + 3][axis]) result[axis + 3] = point;
      }
    }
  }
  return result;
}

/// Turns closed pieces outwards, save for the walls of cavities: those lie within another piece,
/// and were given the other way round. Open pieces are turned all together or not at all.
void face_outwards(Turning& state, const std::vector<Piece>& pieces) {
  const Mesh& mesh = state.mesh;
  const Vec3d origin = bounds(mesh.points).centre();
  std::vector<double> volumes;
  std::vector<std::vector<Vec3d>> tips;
  double open_volume = 0;
  for (const Piece& piece : pieces) {
    volumes.push_back(enclosed_volume(mesh, piece, origin));
    tips.push_back(piece.closed() ? outermost_points(mesh, piece) : std::vector<Vec3d>{});
    if (!piece.closed()) open_volume += volumes.back();
  }
  const auto is_cavity_in = [&](std::size_t inner, std::size_t outer) {
    if (!pieces[outer].closed() || volumes[inner] * volumes[outer] >= 0) return false;
    for (int axis = 0; axis < 3; ++axis) {
      if (tips[inner][axis][axis] <= tips[outer][axis][axis] ||
          tips[inner][axis + 3][axis] >= tips[outer][axis + 3][axis]) {
        return false;
      }
    }
    return std::all_of(tips[inner].begin(), tips[inner].end(),
                       [&](Vec3d tip) { return surrounds(mesh, pieces[outer], tip); });
  };

  std::vector<std::size_t> by_size(pieces.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::stable_sort(by_size.begin(), by_size.end(), [&](std::size_t a, std::size_t b) {
    return std::abs(volumes[a]) > std::abs(volumes[b]);
  });
  std::vector<std::size_t> solids;
  for (const std::size_t p : by_size) {
    if (!pieces[p].closed()) {
      if (open_volume < 0) state.turn(pieces[p]);
      continue;
    }
    const bool cavity = std::any_of(solids.begin(), solids.end(),
                                    [&](std::size_t outer) { return is_cavity_in(p, outer); });
    if (!cavity) solids.push_back(p);
    if ((volumes[p] < 0) != cavity) state.turn(pieces[p]);
  }
}

}  // namespace

Repairs mend(Mesh& mesh) {
  Repairs repairs;
  weld(mesh);
  if (mesh.triangles.empty()) return repairs;
  stitch(mesh);
  const std::size_t given = mesh.triangles.size();
  const std::vector<bool> two_sided = drop_doubles(mesh);
  repairs.doubled_triangles = static_cast<int>(given - mesh.triangles.size());

  Turning state{mesh, std::vector<bool>(mesh.triangles.size())};
  std::vector<Piece> pieces = align_pieces(state);
  if (drop_shared_walls(state, pieces, two_sided)) pieces = align_pieces(state);

  const std::size_t own_triangles = mesh.triangles.size();
  if (const std::vector<Side> open = Edges(mesh).open(); !open.empty()) {
    std::vector<double> piece_areas(own_triangles);
    for (const Piece& piece : pieces) {
      for (const int t : piece.triangles) piece_areas[t] = piece.area;
    }
    repairs.closed_holes = close_holes(mesh, open, piece_areas);
    state.turned.resize(mesh.triangles.size());
    pieces = align_pieces(state);
    repairs.open_edges = static_cast<int>(Edges(mesh).open().size());
  }
  face_outwards(state, pieces);
  repairs.flipped_triangles = static_cast<int>(
      std::count(state.turned.begin(), state.turned.begin() + own_triangles, true));
  return repairs;
}

}  // namespace roil::fluid
