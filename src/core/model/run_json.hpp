#pragma once

#include <string>

#include "core/model/json.hpp"
#include "core/model/run.hpp"

// The run file format, described in docs/run-files.md. Users keep these files for years: a later
// version may add members, and must go on reading all that an earlier one wrote.
namespace warpwatch {

inline constexpr int kRunFormat = 1;

Run read_run(const Json& json);
void to_json(nlohmann::ordered_json& json, const Run& run);
/// One line, without its line break.
std::string to_json_line(const Run& run);

// The pieces that the worker protocol and the importers share.
Params read_strings(const Json& json, std::string_view key);
void read_date(const Json& json, std::string_view key, std::optional<Date>& date);
CaseId read_case_id(const Json& json);
Result read_result(const Json& json);
Kernel read_kernel(const Json& json);
InstructionMix read_instruction_mix(const Json& json);
Conditions read_conditions(const Json& json);
Work read_work(const Json& json);
Gaps read_gaps(const Json& json);
Warning read_warning(const Json& json);
Gpu read_gpu(const Json& json);
Profile read_profile(const Json& json);
std::vector<double> read_samples(const Json& json);
void to_json(nlohmann::ordered_json& json, const CaseId& id);
void to_json(nlohmann::ordered_json& json, const Result& result);
void to_json(nlohmann::ordered_json& json, const Kernel& kernel);
void to_json(nlohmann::ordered_json& json, const InstructionMix& mix);
void to_json(nlohmann::ordered_json& json, const Conditions& conditions);
void to_json(nlohmann::ordered_json& json, const Work& work);
void to_json(nlohmann::ordered_json& json, const Gaps& gaps);
void to_json(nlohmann::ordered_json& json, const Warning& warning);
void to_json(nlohmann::ordered_json& json, const Gpu& gpu);
void to_json(nlohmann::ordered_json& json, const Profile& profile);

// The pieces that the store shares.
SeriesKey read_series_key(const Json& json);
Ack read_ack(const Json& json);
void to_json(nlohmann::ordered_json& json, const SeriesKey& key);
void to_json(nlohmann::ordered_json& json, const Ack& ack);

}  // namespace warpwatch
