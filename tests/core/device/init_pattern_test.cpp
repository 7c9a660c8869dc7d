#include "core/device/init_pattern.h"
#include "tests/support/test.h"

#include <algorithm>

using namespace rafter;

class InitPatternTest : public QObject {
  Q_OBJECT

  template <typename T>
  static std::vector<T> makeInitializedBuffer(std::size_t count, DataField field,
                                              const InitPattern& pattern = {},
                                              std::size_t split = 0) {
    field.bytes = sizeof(T);
    const DataBuffer buffer{
        .bytes = count * sizeof(T), .elementBytes = sizeof(T), .fields = {field}, .squareSide = 10};
    std::vector<T> values(count);
    const auto bytes = std::as_writable_bytes(std::span(values));
    initializeChunk(bytes.first(split * sizeof(T)), 0, buffer, 0, pattern);
    initializeChunk(bytes.subspan(split * sizeof(T)), split, buffer, 0, pattern);
    return values;
  }

private slots:
  void floatingPointValuesSpanTheirRange() {
    const auto [low, high] = std::ranges::minmax(makeInitializedBuffer<float>(100'000, {}));
    QVERIFY(low >= 0.5F && low < 0.51F);
    QVERIFY(high < 1 && high > 0.99F);
  }

  void isIndependentOfChunkBoundaries() {
    const InitPattern diagonal{.dominantDiagonal = true};
    QCOMPARE(makeInitializedBuffer<double>(150'000, {}, diagonal, 70'001),
             makeInitializedBuffer<double>(150'000, {}, diagonal));
  }

  void makesMatrixDiagonallyDominant() {
    const std::vector<double> matrix =
        makeInitializedBuffer<double>(100, {}, {.dominantDiagonal = true});
    for (int row = 0; row < 10; ++row) {
      double others = 0;
      for (int column = 0; column < 10; ++column)
        others += column == row ? 0 : matrix[10 * row + column];
      QVERIFY(matrix[10 * row + row] > others);
    }
  }

  void keepsIndicesWithinBandAndBounds() {
    const auto makeIndices = [](std::uint64_t band) {
      return makeInitializedBuffer<int>(
          5000, {.kind = DataField::Kind::Index, .indexLimit = 1000, .indexBand = band});
    };
    const std::vector<int> sequential = makeIndices(1);
    const std::vector<int> banded = makeIndices(64);
    const std::vector<int> random = makeIndices(UINT64_MAX);
    for (int i = 0; i < 5000; ++i) {
      QCOMPARE(sequential[i], i / 5);
      QVERIFY(std::abs(banded[i] - i / 5) < 64 && banded[i] >= 0 && banded[i] < 1000);
      QVERIFY(random[i] >= 0 && random[i] < 1000);
    }
    QVERIFY(*std::max_element(random.begin(), random.begin() + 50) > 500);
  }

  void storesHalfPrecision() {
    std::uint16_t half = 0;
    storeFloatingPoint(reinterpret_cast<std::byte*>(&half), 2, 0.75);
    QCOMPARE(half, 0x3a00);
  }

  void detectsSubnormalInfiniteAndNanValues() {
    const DataBuffer buffer{.elementBytes = 4, .fields = {{.bytes = 4}}};
    const auto isNormal = [&](float value) {
      const std::array values{1.0F, 0.0F, value};
      return containsOnlyNormalValues(std::as_bytes(std::span(values)), buffer);
    };
    QVERIFY(isNormal(1e-30F));
    for (const float bad : {1e-40F, INFINITY, NAN}) QVERIFY(!isNormal(bad));
  }
};

RAFTER_TEST(InitPatternTest)
#include "init_pattern_test.moc"
