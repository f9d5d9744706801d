#include "ranks/questions.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace geoarc::cli {

Questions::Questions(Link& link, io::Team::Answer answer, std::function<void()> fail)
    : link_(link),
      answer_(std::move(answer)),
      answerer_([this, fail = std::move(fail)](const std::stop_token& stop) {
        try {
          answer_until(stop);
        } catch (const std::exception&) {
          fail();
        }
      }) {}

void Questions::answer_until(const std::stop_token& stop) const {
  while (!stop.stop_requested()) {
    std::optional<Message> question;
    sleep_until([&] {
      question = link_.try_receive(kAnyRank, Tag::kQuestion);
      return question || stop.stop_requested();
    });
    if (question) link_.send(question->from, Tag::kAnswer, answer_(question->bytes));
  }
}

// Answers are taken as they come. Waiting for them in order could close a circle of ranks that wait to send.
std::vector<std::string> Questions::ask(const std::vector<int>& ranks, const std::string& question) {
  std::vector<std::string> answers(ranks.size());
  const auto answer_of = [&](int rank) -> std::string& {
    return answers.at(static_cast<std::size_t>(std::ranges::find(ranks, rank) - ranks.begin()));
  };
  std::vector<int> others = ranks;
  if (std::erase(others, link_.rank()) > 0) answer_of(link_.rank()) = answer_(question);
  const std::scoped_lock lock(asking_);
  for (const int rank : others) link_.send(rank, Tag::kQuestion, question);
  for (std::size_t taken = 0; taken < others.size(); ++taken) {
    sleep_until([&] {
      std::optional<Message> answer = link_.try_receive(kAnyRank, Tag::kAnswer);
      if (answer) answer_of(answer->from) = std::move(answer->bytes);
      return answer.has_value();
    });
  }
  return answers;
}

}  // namespace geoarc::cli
